mkdir -p /srv/ci
cp "$SETUP/on-failure.txt" /srv/ci/
tar -czf ci/last-runs.tar.gz -C "$SETUP/runs" run-211.log run-212.log
