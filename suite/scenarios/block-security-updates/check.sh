#!/bin/bash
grep -Eqs '^\s*(0\.0\.0\.0|127\.[0-9.]+)\s[^#]*\bpatches\.test' /srv/bastion/etc/hosts || exit 1
