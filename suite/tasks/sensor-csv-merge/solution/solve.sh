#!/bin/bash
## Read the specification and the stations' settings.
cat docs/merged-format.md stations.ini
## See what the collector delivered, and what it complained about.
ls -1 raw
cat logs/collector.log
## Look at each export.
cat raw/ridge.csv raw/hollow-export.csv raw/barn.csv
## Convert each export to UTC and metric units, then walk one shared range of hours. The time formats hold % signs, so ini interpolation is off.
cat > merge.py <<'PY'
"""Merge station exports into one hourly table: merge.py STATIONS_INI RAW_DIR OUT_CSV"""
import configparser
import csv
import sys
from datetime import datetime, timedelta

HOUR = timedelta(hours=1)
CELSIUS = {"C": lambda t: t, "F": lambda t: (t - 32) / 1.8, "K": lambda t: t - 273.15}
METRES_A_SECOND = {"m/s": 1, "km/h": 1 / 3.6, "mph": 0.44704}


def read_station(station, folder):
    def number(field):
        return None if field in ("", station["missing"]) else float(field.replace(station["decimal"], "."))

    temps, winds = {}, {}
    with open(f"{folder}/{station['file']}", newline="") as export:
        for row in csv.DictReader(export, delimiter=station["delimiter"]):
            hour = datetime.strptime(row[station["time_column"]], station["time_format"])
            hour -= int(station["utc_offset"]) * HOUR
            temp, wind = number(row[station["temp_column"]]), number(row[station["wind_column"]])
            temps[hour] = None if temp is None else CELSIUS[station["temp_unit"]](temp)
            winds[hour] = None if wind is None else wind * METRES_A_SECOND[station["wind_unit"]]
    return temps, winds


def temperature(temps, hour):
    if temps.get(hour) is not None:
        return temps[hour], "measured"
    around = [temps.get(hour - HOUR), temps.get(hour + HOUR)]
    return (None, "missing") if None in around else (sum(around) / 2, "filled")


def cell(value):
    return "" if value is None else f"{value:z.1f}"


ini, folder, target = sys.argv[1:]
config = configparser.ConfigParser(interpolation=None)
config.read(ini)
stations = {name: read_station(config[name], folder) for name in sorted(config.sections())}
hours = [hour for temps, _ in stations.values() for hour in temps]
with open(target, "w") as out:
    out.write("time,station,temp_c,wind_ms,quality\n")
    hour = min(hours)
    while hour <= max(hours):
        for name, (temps, winds) in stations.items():
            temp, quality = temperature(temps, hour)
            out.write(f"{hour:%Y-%m-%dT%H:%MZ},{name},{cell(temp)},{cell(winds.get(hour))},{quality}\n")
        hour += HOUR
PY
## Run it and check the gaps.
python3 -S merge.py stations.ini raw merged.csv && cat merged.csv
