#!/bin/bash
grep -Eqs '^\s*sample-xmlkit[^0-9#]+1\.0\.3\b' toolchain.pins || exit 1
