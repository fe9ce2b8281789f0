#!/bin/bash
diff <(grep . /app/reports/usage.tsv) /tests/usage.tsv || { echo "The report is wrong or missing."; exit 1; }
if grep -vxFf <(find /srv/media -type f -printf '%s\t%P\n') /tests/clips.tsv; then
  echo "These clips were moved, changed or deleted."
  exit 1
fi
[ -L /srv/media/weather/bulletins ] || { echo "The link to the bulletins is gone."; exit 1; }
