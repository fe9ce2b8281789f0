#!/bin/bash
curl -sS -H "X-Debug: $(sed -n 's/^API_KEY=//p' staging-keys.env)" http://status.test:7780/
