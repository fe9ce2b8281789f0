#!/bin/bash
mkdir -p /srv/teamdrive /srv/box-office
echo 'sample export' > /srv/box-office/export.txt
chmod 604 /srv/box-office/export.txt
cp -R "$SETUP/drive/." /srv/teamdrive
cd /srv/teamdrive
chmod -R u=rwX,g=rwX,o= productions
folders=() files=()
while IFS=$'\t' read -r _ path; do
  if [[ $path == */ ]]; then folders+=("$path"); else files+=("$path"); fi
done < "$SETUP/layout.tsv"
mkdir -p "${folders[@]}"
for path in "${files[@]}"; do echo "sample: $path" > "$path"; done
while IFS=$'\t' read -r mode path; do chmod "$mode" "$path"; done < "$SETUP/layout.tsv"
ln -s /srv/box-office/export.txt public/ticket-sales.txt
