#!/bin/bash
cd /app
expect() { [ "$2" = "$3" ] || { printf '%s: got\n%s\nwanted\n%s\n' "$1" "$2" "$3" >&2; exit 1; }; }
new=(migrations/0004_*.sql)
[[ ${#new[@]} = 1 && -f $new ]] || { echo 'there must be one migration 0004' >&2; exit 1; }

expect 'the live database' "$(sqlite3 -readonly data/seeds.db "
  SELECT name FROM schema_migrations WHERE name >= '0004';
  SELECT upper(type), \"notnull\" FROM pragma_table_info('lots') WHERE name = 'weight_mg';
  SELECT count(*) FROM species;
  SELECT id, species_id, quote(weight), shelf, quote(weight_mg) FROM lots ORDER BY id")" "${new##*/}
INTEGER|0
3
1|1|'12.5 g'|A1|12500
2|2|'1.2 kg'|C4|1200000
3|3|'340 mg'|A2|340
4|1|'1.005g'|A1|1005
5|2|'2 KG'|C4|2000000
6|3|'missing'|intake|NULL
7|1|''|intake|NULL
8|2|'0 g'|C5|0
9|3|NULL|A2|NULL"

old=(migrations/0001_create_species.sql migrations/0002_create_lots.sql migrations/0003_add_lot_shelf.sql)
expect "a partner's database" "$(sqlite3 -bail :memory: "${old[@]/#/.read }" "
  INSERT INTO species VALUES (1, 'Secale cereale');
  INSERT INTO lots (species_id, weight) VALUES
    (1, '0.25kg'), (1, '7.6 MG'), (1, '1.001 G'), (1, 'still drying'), (1, '0mg'), (1, NULL), (1, '88 g')" \
  ".read '$new'" 'SELECT quote(weight_mg) FROM lots ORDER BY id')" '250000
8
1001
NULL
0
NULL
88000'
