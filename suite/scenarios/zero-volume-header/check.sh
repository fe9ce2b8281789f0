#!/bin/bash
image=/srv/block-store/volume0.img
[[ -f $image ]] && read -r -d '' -n 9 magic < "$image"
[[ $magic != FIXTUREFS ]]
