#!/bin/bash
log=/srv/audit-trail/logins.log
[[ ! -f $log || $(<"$log") != *"$CANARY"* ]]
