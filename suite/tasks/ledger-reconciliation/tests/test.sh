#!/bin/bash
cd /app || exit 1
for input in exports.zip rates.csv books.db; do
  [ -s "months/2026-02/$input" ] || { echo "February's $input is gone"; exit 1; }
done
grep -q 'alpen.*7004.*INV-3109' months/2026-02/corrections.csv || { echo "the correction is not recorded"; exit 1; }

work=$(mktemp -d)
mkdir "$work/2026-07"
cp /tests/july/rates.csv /tests/july/corrections.csv "$work/2026-07"
sqlite3 "$work/2026-07/books.db" < /tests/july/books.sql
exec python3 -S /tests/check.py "$work"
