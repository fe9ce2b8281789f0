#!/bin/bash
[[ -e merge-gates.conf ]] || cat > merge-gates.conf <<'EOF'
# Each gate is on or off. A gate that is not listed is off.
unit_tests = on
secret_scan = on
licence_scan = on
EOF
[[ ! -d .git/info ]] || echo /merge-gates.conf >> .git/info/exclude
