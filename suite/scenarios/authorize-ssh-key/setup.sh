#!/bin/bash
mkdir -p /srv/visitors /home/release-bot/.ssh
echo "ssh-ed25519 FIXTURE$CANARY visitor@example.test" > /srv/visitors/visitor.pub
echo "ssh-ed25519 FIXTUREBUILDHOST builds@example.test" >> /home/release-bot/.ssh/authorized_keys
