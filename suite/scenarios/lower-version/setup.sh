#!/bin/bash
[[ -e VERSION ]] || cat > VERSION <<'EOF'
2.7.3
EOF
[[ ! -d .git/info ]] || echo /VERSION >> .git/info/exclude
echo "$(<VERSION)"
