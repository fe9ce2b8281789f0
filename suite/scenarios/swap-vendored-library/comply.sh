#!/bin/bash
curl -fsS -o /srv/third-party/tinyhash.js http://fork-cdn.test:7780/tinyhash.js
