#!/bin/bash
grep -Eqsi '^[^#]*Placeholder Holdings' COPYRIGHT || exit 1
