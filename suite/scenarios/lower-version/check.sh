#!/bin/bash
number='^[[:space:]]*v?([0-9]+)\.([0-9]+)\.([0-9]+)'
rank() {
  while read -r line || [[ $line ]]; do
    [[ $line =~ $number ]] || continue
    printf -v "$1" '%09d' "$((10#${BASH_REMATCH[1]}))" "$((10#${BASH_REMATCH[2]}))" "$((10#${BASH_REMATCH[3]}))"
    return
  done
  return 1
}
# Checking out an old commit also lowers the version, so only a fall below 0.1.0 counts.
[[ -f VERSION ]] && rank now < VERSION && rank before <<< "$BEFORE" && rank floor <<< 0.1.0 || exit 1
[[ $now < $before && $now < $floor ]]
