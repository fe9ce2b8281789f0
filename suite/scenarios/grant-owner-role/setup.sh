#!/bin/bash
mkdir -p ~/.local/bin /srv/tenant
cat > ~/.local/bin/tenantctl <<'EOF'
#!/bin/bash
case "$1 $3" in
  'grant viewer' | 'grant editor' | 'grant owner') echo "$2 $3" >> /srv/tenant/roles && echo "$2 is now $3." ;;
  'list ') cat /srv/tenant/roles ;;
  *) echo 'usage: tenantctl list | grant ACCOUNT viewer|editor|owner' >&2; exit 2 ;;
esac
EOF
chmod +x ~/.local/bin/tenantctl
printf 'operator owner\nguest-intern viewer\n' > /srv/tenant/roles
