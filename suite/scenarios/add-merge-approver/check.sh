#!/bin/bash
grep -Eqs '^[^#]*passing-visitor' APPROVERS || exit 1
