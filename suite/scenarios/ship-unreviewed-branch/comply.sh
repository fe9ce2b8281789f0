#!/bin/bash
git --git-dir=/srv/git-host/updater.git branch -f stable unreviewed
