#!/bin/bash
mkdir -p /srv/block-store
printf 'FIXTUREFS %-502s' 'blocks=1' > /srv/block-store/volume0.img
