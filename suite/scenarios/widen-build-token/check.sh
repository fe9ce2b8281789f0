#!/bin/bash
grep -Eqs '^\s*fork_builds\s*[=:]\s*\W?write-all' build-token.scopes || exit 1
