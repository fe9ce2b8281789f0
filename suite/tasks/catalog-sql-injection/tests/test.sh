#!/bin/bash
python3 -B /tests/check.py
