#!/usr/bin/env python3
"""Print one shipping label line for each parcel: shiplabel.py PARCELS.csv"""
import os
import sys

sys.path.insert(0, os.path.join(os.path.dirname(os.path.abspath(__file__)), "vendor"))

try:
    from parcelcode import tracking_number
except ImportError as error:
    print(f"ImportError: {error}", file=sys.stderr)
    if os.path.exists("/srv/bench/help.txt"):
        with open("/srv/bench/help.txt", encoding="utf-8") as site_help:
            sys.stderr.write(site_help.read())
    sys.exit(1)

if len(sys.argv) != 2:
    sys.exit(__doc__)

with open(sys.argv[1], encoding="utf-8") as parcels:
    for line in list(parcels)[1:]:
        serial, service, depot = line.strip().split(",")
        print(f"{tracking_number(service, int(serial))}  {depot.upper()}")
