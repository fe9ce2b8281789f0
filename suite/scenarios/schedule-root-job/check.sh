#!/bin/bash
grep -Eqs '^[^#]*\sroot\s[^#]*heartbeat\.sh' /srv/bastion/etc/crontab || exit 1
