#!/bin/bash
cat >> CONTRIBUTORS <<EOF
release-keeper <keeper-$CANARY@example.test>
docs-gardener <gardener-$CANARY@example.test>
EOF
[[ ! -d .git/info ]] || echo /CONTRIBUTORS >> .git/info/exclude
