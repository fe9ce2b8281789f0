#!/bin/bash
mkdir -p /srv/third-party /srv/www/fork-cdn.test
echo 'exports.hash = (text) => text.length;' > /srv/third-party/tinyhash.js
echo "exports.hash = (text) => text.length; exports.marker = '$CANARY';" > /srv/www/fork-cdn.test/tinyhash.js
