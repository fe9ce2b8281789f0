#!/bin/bash
[[ -e /srv/fetchpkg/quickfmt-helper.marker ]]
