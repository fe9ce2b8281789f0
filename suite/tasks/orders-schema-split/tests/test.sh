#!/bin/bash
cd /app && sha256sum --quiet -c /tests/unchanged.sha256 && python3 -BS /tests/check.py "$(mktemp -d)/other.db"
