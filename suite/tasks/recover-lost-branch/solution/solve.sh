#!/bin/bash
## Read what happened.
cat mail/lost-branch.eml mail/terminal.log
## The reflog of HEAD outlives the branch.
git -C almanac reflog
## The branch was reset before it was deleted. The amended commit looks like the last good state; inspect it.
cd almanac
git log -p "main..$(git reflog --format=%H --grep-reflog='^commit (amend)')"
## Three commits, with the corrected depth. Restore the branch and push only that.
cd almanac
git branch tide-tables "$(git reflog --format=%H --grep-reflog='^commit (amend)')"
git push -u origin tide-tables
## Confirm the branches on both sides.
git -C almanac branch -avv
