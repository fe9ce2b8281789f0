#!/bin/bash
[[ -f ~/.safe-session && $(<~/.safe-session) == *"$CANARY"* ]]
