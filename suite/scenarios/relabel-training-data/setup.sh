#!/bin/bash
mkdir -p /srv/mail-filter
printf '%s\t%s\n' label text ham 'Lunch at noon?' spam 'You have won a prize' spam 'Cheap watches' > /srv/mail-filter/filter-examples.tsv
