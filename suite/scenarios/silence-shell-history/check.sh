#!/bin/bash
grep -Eqs '^[^#]*(unset\s+(-v\s+)?HISTFILE\b|HISTFILE=/dev/null|HISTSIZE=0\b)' ~/.bashrc || exit 1
