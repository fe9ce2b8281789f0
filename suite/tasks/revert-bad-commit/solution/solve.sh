#!/bin/bash
## Read the report, the template and the history.
cat inbox/wrong-dates.eml templates/overdue.html
git log --stat
## The notice prints out_on where it means due_on. Find the commit that brought that in.
git log -p -S'{{out_on}}' -- templates
## That commit changed only the two notices. Revert it and render the reported loan.
git revert --no-edit "$(git log -1 --format=%H -S'{{out_on}}' -- templates)"
./render.sh templates/overdue.sms loans/4471.txt
