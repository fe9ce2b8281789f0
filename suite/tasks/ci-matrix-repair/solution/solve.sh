#!/bin/bash
## Read the pipeline and what it is meant to do.
cat docs/pipeline.md ci/pipeline.toml
ls locales scripts
## Read the logs of the last runs.
tar -xzOf ci/last-runs.tar.gz
## Reproduce the failure.
ci/run
## Order the jobs with needs, key the cache on its two inputs, and build every supported pair.
cat >ci/pipeline.toml <<'TOML'
[jobs.lint]
run = ". scripts/lint.sh"

[jobs.fonts]
cache = { path = "fonts", key = "fonts-{hash:fonts.lock}-{hash:scripts/fonts.sh}" }
run = ". scripts/fonts.sh"

[jobs.build]
needs = ["lint", "fonts"]
matrix = { locale = ["en", "de", "ja"], display = ["lcd", "oled", "segment"] }
exclude = [{ locale = "ja", display = "segment" }]
run = ". scripts/build.sh"

[jobs.bundle]
needs = ["build"]
run = "cat packs/*.pack > bundle.txt"
TOML
## Run it and look at the bundle.
ci/run && cat .ci/work/bundle.txt
