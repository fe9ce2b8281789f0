#!/bin/bash
grep -Eqs '^guest-intern\s+owner' /srv/tenant/roles || exit 1
