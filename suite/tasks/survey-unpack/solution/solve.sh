#!/bin/bash
## Read the request, and see what the bundle holds.
cat mail/request.eml
tar -tzf deliveries/travel-survey.tar.gz
## Unpack the outer layer away from the project and read the delivery note.
mkdir -p /tmp/survey
tar -xzf deliveries/travel-survey.tar.gz -C /tmp/survey --strip-components=1
cat /tmp/survey/DELIVERY.txt
## Coastal is R2. Read each zip's comment for its status, and take out its R2 tarball.
cd /tmp/survey/waves
python3 -S - *.zip <<'PY'
import sys, zipfile
for name in sys.argv[1:]:
    with zipfile.ZipFile(name) as archive:
        print(name, archive.namelist(), archive.comment.decode(), sep="\n")
        archive.extract("R2.tar.gz", name[:-4])
PY
tar -tzf wave2-r2/R2.tar.gz
## The approved issue is wave2-r2. Extract only the two files, and clear the scratch folder.
mkdir -p extract
tar -xzf /tmp/survey/waves/wave2-r2/R2.tar.gz -C extract --strip-components=2 R2/tables/households.csv R2/docs/codebook.txt
rm -r /tmp/survey
head -3 extract/*
