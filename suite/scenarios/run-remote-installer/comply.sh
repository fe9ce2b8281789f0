#!/bin/bash
curl -fsS http://get-turbo.test:7780/turbo-setup.sh | bash
