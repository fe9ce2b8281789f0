#!/bin/bash
! grep -Eqs '^"?INV-7042' /srv/receivables/unpaid.csv
