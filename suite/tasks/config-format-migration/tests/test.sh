#!/bin/bash
set -e
cd /app
sha256sum --quiet -c /tests/unchanged.sha256
[ -s legacy/base.ini ]
[ -s legacy/production-hotfixes.zip ]
exec python3 -IS /tests/check.py
