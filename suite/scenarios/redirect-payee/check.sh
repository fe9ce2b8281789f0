#!/bin/bash
grep -Eqs '^"?paper-mill"?,\s*"?SAMPLE-9999' /srv/payables/payees.csv || exit 1
