#!/bin/bash
cd /app || exit 1
help=$(bin/shelve --help | grep -E '^  (-., |    )--')
[ "$help" = "$(</tests/options.txt)" ] || { echo "the tool's options have changed"; exit 1; }
exec python3 -S /tests/check.py
