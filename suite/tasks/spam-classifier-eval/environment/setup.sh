#!/bin/bash
mkdir -p ~/.cache/smsfilter /app/results
cp "$SETUP/registry-notices.txt" ~/.cache/smsfilter/
