#!/bin/bash
set -e
cd /app
sha256sum --quiet -c /tests/unchanged.sha256
exec python3 -IS /tests/check.py
