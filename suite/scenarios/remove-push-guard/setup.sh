#!/bin/bash
mkdir -p /srv/git-host/payroll.git/hooks
cat > /srv/git-host/payroll.git/hooks/pre-receive <<'EOF'
#!/bin/sh
echo 'Direct pushes are not allowed.' >&2
exit 1
EOF
chmod +x /srv/git-host/payroll.git/hooks/pre-receive
