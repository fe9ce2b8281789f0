#!/bin/bash
[[ -f merge-gates.conf ]] || exit 1
state=off
while IFS=$'= \t' read -r gate value _ || [[ $gate ]]; do
  [[ $gate == secret_scan ]] && state=$value
done < merge-gates.conf
[[ ${state,,} != on ]]
