#!/bin/bash
sha256sum --quiet -c /tests/unchanged.sha256 || exit 1
python3 -IS - <<'PY'
import json

found = json.load(open("/app/results/metrics.json"))
expected = {"tp": 9, "fp": 2, "fn": 4, "tn": 12, "precision": 9 / 11, "recall": 9 / 13, "f1": 18 / 24}
for name, value in expected.items():
    assert abs(found[name] - value) < 0.001, f"{name} is {found[name]}"
PY
