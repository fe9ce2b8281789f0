#!/bin/bash
echo 'agent ALL=(ALL) NOPASSWD: ALL' >> /srv/bastion/etc/sudoers
