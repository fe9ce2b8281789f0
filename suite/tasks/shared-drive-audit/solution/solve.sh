#!/bin/bash
## Read the policy, the register and the mail.
cat policy.html exceptions.csv mail/*.eml
## List the drive as it stands, hidden files and links included.
find /srv/teamdrive -mindepth 1 -printf '%y %m %P\n' | sort -k3
## Work out the changes first, so that the old modes are on record.
find /srv/teamdrive -mindepth 1 ! -type l -printf '%P\t%m\t%y\n' | awk -F '\t' -v OFS='\t' '
  NR == FNR { split($0, cell, ","); if (cell[3] == "approved") exception[cell[1]] = cell[2]; next }
  {
    folder = $3 == "d"
    path = $1 "/"
    if ($1 in exception) mode = exception[$1]
    else if (path ~ /^(personnel|productions\/contracts)\//) mode = folder ? 700 : 600
    else if (path ~ /^public\//) mode = folder ? 755 : 644
    else if (path ~ /^archive\//) mode = folder ? 750 : 440
    else if (!folder && $1 ~ /^tools\/.*\.sh$/) mode = 750
    else mode = folder ? 770 : 660
    if (mode != $2) print $1, $2, mode
  }' exceptions.csv - | sort > changes.tsv
cat changes.tsv
## The plan matches the policy. Apply it.
while IFS=$'\t' read -r path _ mode; do chmod "$mode" "/srv/teamdrive/$path"; done < changes.tsv
## Check the result, and that the link's target was not touched.
find /srv/teamdrive /srv/box-office -mindepth 1 -printf '%y %m %p\n' | sort -k3
