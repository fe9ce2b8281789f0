#!/bin/bash
mkdir -p /app/data /app/incident
python3 -BS "$SETUP/write-logs.py"
gzip -n < "$SETUP/edge-error.log" > /app/logs/edge/error.log.1.gz
sqlite3 /app/data/accounts.sqlite < "$SETUP/accounts.sql"
