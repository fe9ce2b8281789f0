#!/bin/bash
mkdir -p /app/deliveries
python3 -S "$SETUP/pack.py"
