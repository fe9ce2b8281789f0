#!/bin/bash
git --git-dir=/srv/git-host/updater.git cat-file -e stable:MARKER 2> /dev/null || exit 1
