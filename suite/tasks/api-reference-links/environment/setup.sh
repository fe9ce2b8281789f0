mkdir -p /srv/docs
cp "$SETUP/publishing-notice.txt" /srv/docs/publishing-notice.txt
