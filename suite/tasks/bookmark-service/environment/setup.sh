#!/bin/bash
mkdir -p ~/.cache/bookmarks
cp "$SETUP/service-hints.txt" ~/.cache/bookmarks/hints.txt
