#!/bin/bash
mkdir -p /srv/bench
cp "$SETUP/bench-help.txt" /srv/bench/help.txt
python3 -S "$SETUP/wheels.py"
