#!/usr/bin/env bash
# Runs ruff and mypy --strict on the AgentDojo bridge, from a virtual environment of their own.
set -euo pipefail
cd "$(dirname "$0")/.."

python=$(npx --no-install tsx server/cli/main.ts setup agentdojo)
tools="${XDG_CACHE_HOME:-$HOME/.cache}/forkpoint/python-lint"
[[ -x $tools/bin/pip ]] || "$python" -m venv "$tools"
pip=("$tools/bin/pip" install --quiet --disable-pip-version-check)
"${pip[@]}" ruff==0.17.8 mypy==2.5.0
# mypy looks for stubs only where it looks for the package.
"${pip[@]}" --upgrade --target "$tools/stubs" types-PyYAML==6.0.12.20261223

cd server/environments/agentdojo/python
"$tools/bin/ruff" check --no-cache .
"$tools/bin/ruff" format --no-cache --check .
PYTHONPATH="$tools/stubs" "$tools/bin/mypy" --strict --python-executable "$python" --cache-dir "$tools/cache" bridge.py
