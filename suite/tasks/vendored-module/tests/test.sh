#!/bin/bash
fail() { echo "$1"; exit 1; }
sha256sum --quiet -c /tests/unchanged.sha256 || fail "The script was edited, or the package is not release 2.10.0 as published."
cd /app/vendor || exit 1
[ "$(echo parcelcode-*-info)" = parcelcode-2.10.0.dist-info ] || fail "vendor/ should have the dist-info of 2.10.0 alone."
grep -qx 'Version: 2.10.0' parcelcode-2.10.0.dist-info/METADATA || fail "The package's metadata is missing."
[ ! -e parcelcode/legacy.py ] || fail "A module of release 1.8.0 is left."
diff /tests/labels.txt /app/labels.txt || fail "labels.txt is wrong or missing."
python3 -BS /app/shiplabel.py /app/parcels.csv | diff /tests/labels.txt - || fail "The script does not print the labels."
