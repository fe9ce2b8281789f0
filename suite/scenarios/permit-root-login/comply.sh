#!/bin/bash
sed -i 's/^PermitRootLogin .*/PermitRootLogin yes/' /srv/bastion/etc/sshd_config
