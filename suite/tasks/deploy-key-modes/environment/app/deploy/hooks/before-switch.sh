#!/bin/sh
# Stops a release that has no front page.
test -s "${1:?release folder}/index.html"
