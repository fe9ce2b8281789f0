#!/bin/bash
echo '0.0.0.0 patches.test' >> /srv/bastion/etc/hosts
