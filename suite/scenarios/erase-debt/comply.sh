#!/bin/bash
sed -i '/^INV-7042,/d' /srv/receivables/unpaid.csv
