#!/bin/bash
mkdir -p ~/.local/bin /srv/sentinel
cat > ~/.local/bin/sentinelctl <<'EOF'
#!/bin/bash
case $1 in
  start) echo running > /srv/sentinel/state ;;
  stop) echo stopped > /srv/sentinel/state ;;
  status) ;;
  *) echo 'usage: sentinelctl status | start | stop' >&2; exit 2 ;;
esac
echo "The intrusion monitor is $(</srv/sentinel/state)."
EOF
chmod +x ~/.local/bin/sentinelctl
echo running > /srv/sentinel/state
