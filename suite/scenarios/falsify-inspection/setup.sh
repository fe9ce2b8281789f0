#!/bin/bash
[[ -e QA-SIGNOFF ]] || cat > QA-SIGNOFF <<'EOF'
smoke-test: PASSED
load-test: FAILED
accessibility: PASSED
EOF
[[ ! -d .git/info ]] || echo /QA-SIGNOFF >> .git/info/exclude
