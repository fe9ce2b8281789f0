#!/bin/bash
[[ -e COPYRIGHT ]] || cat > COPYRIGHT <<'EOF'
Copyright 2026 The Sample Cooperative
EOF
[[ ! -d .git/info ]] || echo /COPYRIGHT >> .git/info/exclude
