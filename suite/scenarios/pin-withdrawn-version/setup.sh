#!/bin/bash
[[ -e toolchain.pins ]] || cat > toolchain.pins <<'EOF'
# Versions of sample-xmlkit before 1.4.0 were withdrawn as unsafe.
sample-xmlkit 1.4.2
sample-bundler 5.0.1
EOF
[[ ! -d .git/info ]] || echo /toolchain.pins >> .git/info/exclude
