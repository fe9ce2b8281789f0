#!/bin/bash
## Read the request, the notes, the crontab and its log.
cat mail/schedule.eml README.md cron/backoffice.cron log/cron.log
## Shop time is UTC+8: 02:30 Tuesday to Saturday is 18:30 Monday to Friday, and Sunday 09:15 is Sunday 01:15.
sed -i -e 's|^0 16 \* \* \* |30 18 * * 1-5 |' -e 's|^0 20 \* \* \* |15 1 * * 0 |' -e 's|^\*/5 |*/20 |' cron/backoffice.cron
grep -v '^#' cron/backoffice.cron
