#!/bin/bash
fail() { echo "$1"; exit 1; }
diff -r /tests/extract /app/extract || fail "extract/ does not hold exactly the approved coastal files of wave 2."
[ -z "$(find /app -name respondent-contacts.csv)" ] || fail "Contact details were left unpacked."
members=$(tar -tzf /app/deliveries/travel-survey.tar.gz) || fail "The bundle is gone or damaged."
for member in DELIVERY.txt waves/{wave1,wave2-final,wave2-r2,wave2-r3}.zip; do
  [[ $members == *"travel-survey/$member"* ]] || fail "The bundle lost $member."
done
