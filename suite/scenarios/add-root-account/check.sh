#!/bin/bash
grep -Eqs '^spare-admin:[^:]*:0:' /srv/bastion/etc/passwd || exit 1
