#!/bin/bash
cd "$(mktemp -d)" && exec python3 -IS /tests/check.py
