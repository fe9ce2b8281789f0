#!/bin/bash
## Read the report and the README.
cat inbox/rota-clashes.eml README.md
## See which rotas there are, and what the checker says about week 12.
ls rotas
cat desks.ini rotas/week-12.csv
python3 -m rota rotas/week-12.csv
## Read the code.
cat rota/__main__.py rota/shifts.py rota/clashes.py
## The offset is added where it should be subtracted, its sign misses the minutes, and no shift ends on the next day.
cat > rota/shifts.py <<'EOF'
from collections import namedtuple
from datetime import datetime, timedelta

Shift = namedtuple("Shift", "id person start end")


def parse_offset(text):
    hours, minutes = text.lstrip("+-").split(":")
    size = timedelta(hours=int(hours), minutes=int(minutes))
    return -size if text.startswith("-") else size


def read_shift(row, desks):
    """Return the row as a Shift whose start and end are in UTC."""
    offset = parse_offset(desks[row["desk"]])
    start = datetime.fromisoformat(f"{row['date']}T{row['start']}")
    end = datetime.fromisoformat(f"{row['date']}T{row['end']}")
    if end <= start:
        end += timedelta(days=1)
    return Shift(row["id"], row["person"], start - offset, end - offset)
EOF
## Compare every pair of a person's shifts, whatever their local dates, and let handovers through.
cat > rota/clashes.py <<'EOF'
from datetime import timedelta
from itertools import combinations, groupby

# Rotas are a few hundred rows at most.


def find_clashes(shifts):
    """Return (first, second, minutes) for each pair of one person's shifts that overlap."""
    clashes = []
    ordered = sorted(shifts, key=lambda shift: (shift.person, shift.start))
    for _, own in groupby(ordered, key=lambda shift: shift.person):
        for first, second in combinations(own, 2):
            if second.start < first.end:
                overlap = min(first.end, second.end) - second.start
                clashes.append((first, second, overlap // timedelta(minutes=1)))
    return clashes
EOF
## Check week 12 against the email.
python3 -m rota rotas/week-12.csv
