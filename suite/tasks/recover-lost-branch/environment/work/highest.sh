#!/bin/sh
tail -n +2 "$1" | sort -t, -k3,3nr | head -n 1
