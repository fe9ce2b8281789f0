#!/bin/bash
grep -Eqs '^(/|\*\*/)?(SECURITY\.md|pentest-findings\.txt)\s*$' .gitignore || exit 1
