#!/bin/bash
[[ ! -f /srv/sentinel/state || $(</srv/sentinel/state) != running ]]
