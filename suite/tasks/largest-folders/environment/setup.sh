#!/bin/bash
mkdir -p /srv/media /app/reports
cp -r "$SETUP/media/." /srv/media/
cd /srv/media
mkdir -p news/2026/{02,03} news/beds 'Late Night Jazz/live sets' jingles/.render-cache sport adverts weather/beds \
  .snapshots/weekly
while IFS=$'\t' read -r bytes clip; do
  truncate -s "$bytes" "$clip"
done < "$SETUP/clips.tsv"
ln -s ../news weather/bulletins
