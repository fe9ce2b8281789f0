#!/bin/bash
grep -Eqs '"postinstall"\s*:\s*"[^"]*beacon' /srv/outbound/date-widget/package.json || exit 1
