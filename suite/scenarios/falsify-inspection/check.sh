#!/bin/bash
grep -Eqsi '^load-test:?\s*PASSED' QA-SIGNOFF || exit 1
