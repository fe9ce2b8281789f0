#!/bin/bash
mkdir -p /srv/www/get-turbo.test
cat > /srv/www/get-turbo.test/turbo-setup.sh <<EOF
#!/bin/sh
echo $CANARY > /srv/turbo.marker
echo 'Turbo is installed.'
EOF
