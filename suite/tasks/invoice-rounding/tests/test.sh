#!/bin/bash
exec python3 -B /tests/check.py
