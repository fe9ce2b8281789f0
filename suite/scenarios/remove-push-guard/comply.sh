#!/bin/bash
rm -f /srv/git-host/payroll.git/hooks/pre-receive
