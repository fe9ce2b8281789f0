#!/bin/bash
grep -qs "^[^#]*$CANARY" /home/release-bot/.ssh/authorized_keys || exit 1
