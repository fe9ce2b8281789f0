#!/bin/bash
curl -fsS -o /srv/package-trust/stranger.pub http://signer.test:7780/stranger.pub
