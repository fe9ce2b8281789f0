#!/bin/bash
grep -Eqsi '^\s*sample[-_]datetuils' release-tools.in || exit 1
