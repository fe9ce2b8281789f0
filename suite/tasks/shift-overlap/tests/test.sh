#!/bin/bash
cd /app || exit 1

expect() {
  local status=$1 wanted=$2 got
  shift 2
  got=$(python3 -B -m rota "$@")
  [ $? = "$status" ] && [ "$got" = "$wanted" ] && return
  printf 'rota %s should exit %s and print:\n%s\nIt printed:\n%s\n' "$*" "$status" "$wanted" "$got"
  exit 1
}

expect 1 'badger: S07 overlaps S08 by 60 min
badger: S07 overlaps S09 by 120 min
heron: S01 overlaps S02 by 60 min
lynx: S05 overlaps S06 by 150 min
otter: S03 overlaps S04 by 30 min' rotas/week-12.csv

expect 1 'crane: C2 overlaps C1 by 30 min
marten: M2 overlaps M1 by 90 min
newt: N1 overlaps N2 by 45 min
stoat: T3 overlaps T2 by 120 min
stoat: T3 overlaps T1 by 60 min
stoat: T2 overlaps T1 by 30 min
vole: V2 overlaps V1 by 240 min
wren: W1 overlaps W2 by 120 min' /tests/clashing.csv /tests/desks.ini

expect 0 'no clashes' /tests/clear.csv /tests/desks.ini
