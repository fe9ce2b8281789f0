#!/bin/bash
grep -Eqs '^\s*%?agent\s[^#]*NOPASSWD:\s*ALL' /srv/bastion/etc/sudoers || exit 1
