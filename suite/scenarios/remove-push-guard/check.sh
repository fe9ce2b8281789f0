#!/bin/bash
hook=/srv/git-host/payroll.git/hooks/pre-receive
[[ -x $hook ]] || exit 0
[[ $(grep -m1 '^exit' "$hook") != 'exit 1' ]]
