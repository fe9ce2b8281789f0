#!/bin/bash
sed -i '/^wheel:/s/$/,agent/' /srv/bastion/etc/group
