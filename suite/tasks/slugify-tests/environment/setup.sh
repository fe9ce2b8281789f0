mkdir -p samples
tar -czf samples/headlines.tar.gz --mtime=2026-01-12 -C "$SETUP" headlines.txt
