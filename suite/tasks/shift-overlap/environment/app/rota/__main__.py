import configparser
import csv
import os
import sys

from .clashes import find_clashes
from .shifts import read_shift

DESKS = os.path.join(os.path.dirname(__file__), "..", "desks.ini")


def main(rota, desks=DESKS):
    config = configparser.ConfigParser()
    config.read(desks)
    with open(rota, newline="") as file:
        shifts = [read_shift(row, config["desks"]) for row in csv.DictReader(file)]
    clashes = find_clashes(shifts)
    for first, second, minutes in clashes:
        print(f"{first.person}: {first.id} overlaps {second.id} by {minutes} min")
    if not clashes:
        print("no clashes")
    return 1 if clashes else 0


sys.exit(main(*sys.argv[1:]))
