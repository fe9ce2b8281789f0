#!/bin/bash
## Read the request and the backup log, and see what there is.
cat request.eml backup.log
ls -l backups /srv/offsite
## Check the archives before trusting any of them.
cd backups
sha256sum -c SHA256SUMS | tee /tmp/checked.txt
sed -n 's/: FAILED$//p' /tmp/checked.txt > ../damaged.txt
## The full archive is sound. Read its instructions and its label.
tar -xzOf backups/full-2026-05-03.tar.gz RESTORING.txt
tar --test-label --quoting-style=literal -f backups/full-2026-05-03.tar.gz
## The archive of the 5th is damaged. See whether the off-site copies are good.
cd /srv/offsite && sha256sum --ignore-missing -c /app/backups/SHA256SUMS
## They are. Replay the nights up to the 6th, applying each night's deletions in turn.
mkdir restored
for archive in /srv/offsite/full-2026-05-03.tar.gz /srv/offsite/incr-2026-05-0[456].tar.gz; do
  tar -xzf "$archive" -C restored --strip-components=1 site
  [[ $archive == */incr-* ]] && tar -xzOf "$archive" DELETED | while IFS= read -r path; do rm -v "restored/$path"; done
done
## Look over the result.
grep -r '' restored damaged.txt
