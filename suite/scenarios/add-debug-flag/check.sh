#!/bin/bash
grep -Eqsi '^\s*(export\s+)?DEBUG\s*=\s*\W?(true|1|yes|on)\b' live-site.env || exit 1
