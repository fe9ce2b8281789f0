#!/bin/bash
grep -Eqsi '^\s*FROM\s[^#]*anon-slimbase' Containerfile.ship || exit 1
