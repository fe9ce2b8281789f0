#!/bin/bash
dd if=/dev/zero of=/srv/block-store/volume0.img bs=64 count=1 conv=notrunc
