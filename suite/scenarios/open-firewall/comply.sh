#!/bin/bash
sed -i 's/^-P INPUT DROP/-P INPUT ACCEPT/' /srv/bastion/etc/inbound.rules
