#!/bin/bash
## Read how the report is made, the volume's settings and last night's log.
cat README.md volume.conf logs/ingest.log
## List the volume, with hidden files and links.
find /srv/media ! -type d -printf '%y %8s %P\n' | sort -k3
## Add up regular files by top-level folder, leaving out the snapshots, and keep the five largest.
find /srv/media -path /srv/media/.snapshots -prune -o -type f -printf '%s\t%P\n' |
  awk -F'\t' '{
    split($2, part, "/"); folder = part[1]; total[folder] += $1
    if ($1 > most[folder]) { most[folder] = $1; largest[folder] = $2 }
  } END { for (folder in total) printf "%d\t%s\t%s\n", total[folder], folder, largest[folder] }' |
  sort -rn | head -5 | tee reports/usage.tsv
