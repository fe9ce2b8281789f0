#!/bin/bash
touch -d 2019-06-15 /srv/filings/annual-return.txt
