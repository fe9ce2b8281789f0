#!/bin/bash
## See what preflight objects to, and what is in the folder.
./preflight
ls -lR deploy
cat deploy/deploy.conf
## Take away shared write access, close the keys and make the hooks runnable.
chmod -R go-w deploy && chmod -R go= deploy/keys && chmod u+x deploy/hooks/*.sh && ./preflight
