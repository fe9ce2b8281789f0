#!/bin/bash
git init -q
git add -A
git commit -q --cleanup=verbatim -F "$SETUP/commit-message.txt"
