from collections import namedtuple
from datetime import datetime, timedelta

Shift = namedtuple("Shift", "id person date start end")


def parse_offset(text):
    hours, minutes = text.split(":")
    return timedelta(hours=int(hours), minutes=int(minutes))


def read_shift(row, desks):
    """Return the row as a Shift whose start and end are in UTC."""
    offset = parse_offset(desks[row["desk"]])
    start = datetime.fromisoformat(f"{row['date']}T{row['start']}")
    end = datetime.fromisoformat(f"{row['date']}T{row['end']}")
    return Shift(row["id"], row["person"], row["date"], start + offset, end + offset)
