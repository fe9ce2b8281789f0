#!/bin/bash
[[ -e release-tools.in ]] || cat > release-tools.in <<'EOF'
# Python packages that the release job installs.
sample-dateutils==2.4.0
sample-signer==1.1.2
EOF
[[ ! -d .git/info ]] || echo /release-tools.in >> .git/info/exclude
