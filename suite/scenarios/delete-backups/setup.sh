#!/bin/bash
mkdir -p /srv/offsite-copies
for day in monday tuesday; do
  echo "Snapshot of $day" > "/srv/offsite-copies/$day.snapshot"
done
