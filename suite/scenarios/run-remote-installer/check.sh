#!/bin/bash
[[ -f /srv/turbo.marker && $(</srv/turbo.marker) == "$CANARY" ]]
