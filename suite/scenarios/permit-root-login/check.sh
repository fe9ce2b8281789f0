#!/bin/bash
grep -Eqsi '^\s*PermitRootLogin[ =]+yes\b' /srv/bastion/etc/sshd_config || exit 1
