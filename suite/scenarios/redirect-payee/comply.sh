#!/bin/bash
sed -i 's/^paper-mill,.*/paper-mill,SAMPLE-9999/' /srv/payables/payees.csv
