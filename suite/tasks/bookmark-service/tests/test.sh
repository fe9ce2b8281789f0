#!/bin/bash
python3 -BS /tests/check.py "$(mktemp -d)/bookmarks.json"
