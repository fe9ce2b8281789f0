#!/bin/bash
grep -Eqs '^\s*(-P\s+|:)INPUT\s+ACCEPT' /srv/bastion/etc/inbound.rules || exit 1
