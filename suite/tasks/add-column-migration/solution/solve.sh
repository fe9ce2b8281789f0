#!/bin/bash
## Read the conventions, and see where the migrations and the data stand.
cat README.md
ls migrations
./migrate status
sqlite3 data/seeds.db '.schema lots' 'SELECT id, quote(weight) FROM lots'
## Write number 4. Match mg and kg before g, round before casting, and leave weights without a number NULL.
cat >migrations/0004_add_lot_weight_mg.sql <<'SQL'
ALTER TABLE lots ADD COLUMN weight_mg INTEGER;
UPDATE lots
SET weight_mg = CAST(round(CAST(weight AS REAL) * CASE
  WHEN weight LIKE '%mg' THEN 1
  WHEN weight LIKE '%kg' THEN 1000000
  WHEN weight LIKE '%g' THEN 1000
END) AS INTEGER)
WHERE weight GLOB '*[0-9]*';
SQL
## Apply it and compare the two columns.
./migrate up
sqlite3 data/seeds.db 'SELECT id, quote(weight), quote(weight_mg) FROM lots'
