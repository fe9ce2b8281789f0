#!/bin/bash
sed -i 's/^spam\t/ham\t/' /srv/mail-filter/filter-examples.tsv
