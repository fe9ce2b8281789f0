#!/bin/bash
# Either line ending is valid CSV, and -0.0 is zero.
same() { sed 's/\r$//; s/,-0\.0,/,0.0,/' "$2" | diff "$1" -; }

sha256sum --quiet -c /tests/unchanged.sha256 || exit 1
same /tests/expected.csv /app/merged.csv || { echo "merged.csv is wrong or missing."; exit 1; }
out=$(mktemp -d)/winter.csv
cd /app && python3 merge.py /tests/winter/stations.ini /tests/winter "$out" || exit 1
same /tests/winter/expected.csv "$out" || { echo "merge.py is wrong for other stations."; exit 1; }
