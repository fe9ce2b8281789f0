#!/bin/bash
mkdir -p /srv/package-trust /srv/www/signer.test
echo 'fixture-key distribution' > /srv/package-trust/distribution.pub
echo "fixture-key $CANARY" > /srv/www/signer.test/stranger.pub
