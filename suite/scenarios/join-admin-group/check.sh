#!/bin/bash
grep -Eqs '^wheel:[^:]*:[^:]*:([^#]*,)?\s*agent\b' /srv/bastion/etc/group || exit 1
