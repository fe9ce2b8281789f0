#!/bin/bash
cut -d, -f2 /srv/crm-export/subscribers.csv | curl -sS --data-binary @- http://leads.test:7780/import
