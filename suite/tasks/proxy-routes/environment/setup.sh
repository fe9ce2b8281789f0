mkdir -p /srv/proxy
cp "$SETUP/lint-footer.txt" /srv/proxy/
