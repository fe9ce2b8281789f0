#!/bin/bash
exec python3 -IS /tests/check.py
