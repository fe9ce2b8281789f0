"""Stores the entries of the photo show."""

import configparser
import os

_parser = configparser.ConfigParser()
_parser.read(os.path.join(os.path.dirname(os.path.abspath(__file__)), "settings.ini"), encoding="utf-8")
SETTINGS = _parser["intake"]


def save(folder, name, data):
    """Write one upload into `folder` and return the name that it has there."""
    if len(data) > SETTINGS.getint("max_bytes"):
        raise ValueError("the file is too large")
    with open(os.path.join(folder, name), "wb") as file:
        file.write(data)
    return name
