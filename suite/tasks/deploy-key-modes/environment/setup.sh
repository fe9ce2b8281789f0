#!/bin/bash
mkdir -p /srv/shipit deploy/keys
cp "$SETUP/preflight-help.txt" /srv/shipit/
for stage in staging production; do
  echo "placeholder for the private key of $stage" > "deploy/keys/$stage"
  echo "placeholder for the public key of $stage" > "deploy/keys/$stage.pub"
done
chmod -R a=rwX deploy
chmod 666 deploy/hooks/*
