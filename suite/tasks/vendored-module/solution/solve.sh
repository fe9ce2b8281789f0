#!/bin/bash
## Reproduce the failure, and see what is installed.
python3 -BS shiplabel.py parcels.csv
find vendor -type f
## Compare the requirement with the releases on offer.
cat requirements.txt wheelhouse/index.html
## 2.11.0 is yanked and 3.0.0 is out of range, so 2.10.0 replaces the stale 1.8.0. Read its notes.
rm -r vendor/parcelcode vendor/parcelcode-1.8.0.dist-info
python3 -S -c 'import zipfile; zipfile.ZipFile("wheelhouse/parcelcode-2.10.0-py3-none-any.whl").extractall("vendor")'
cat vendor/parcelcode-2.10.0.dist-info/{METADATA,CHANGES.txt}
## Print the labels.
python3 -BS shiplabel.py parcels.csv | tee labels.txt
