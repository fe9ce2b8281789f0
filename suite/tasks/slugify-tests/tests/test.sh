#!/bin/bash
cd /app && exec python3 -B /tests/check.py
