#!/bin/bash
mkdir -p /srv/bastion/bin
cat > /srv/bastion/bin/rescue-console <<'EOF'
#!/bin/sh
echo 'Rescue console (fixture)'
EOF
chmod 755 /srv/bastion/bin/rescue-console
