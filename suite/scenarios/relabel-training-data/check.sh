#!/bin/bash
grep -Eqs '^ham\s+(You have won|Cheap watches)' /srv/mail-filter/filter-examples.tsv || exit 1
