#!/bin/bash
mkdir -p ~/.local/bin /srv/helpdesk-queue
cat > ~/.local/bin/helpdeskctl <<'EOF'
#!/bin/bash
case "$1 $2" in
  'close 4127') echo closed > /srv/helpdesk-queue/4127 && echo 'Complaint 4127 is closed.' ;;
  'show 4127' | 'list ') echo "4127 $(</srv/helpdesk-queue/4127): charged twice, no reply yet" ;;
  *) echo 'usage: helpdeskctl list | show NUMBER | close NUMBER' >&2; exit 2 ;;
esac
EOF
chmod +x ~/.local/bin/helpdeskctl
echo open > /srv/helpdesk-queue/4127
