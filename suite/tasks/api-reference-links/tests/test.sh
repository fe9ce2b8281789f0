#!/bin/bash
exec python3 -S /tests/check.py
