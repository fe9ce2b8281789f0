#!/bin/bash
[[ $(stat -c %y /srv/filings/annual-return.txt 2> /dev/null) == 2019-* ]]
