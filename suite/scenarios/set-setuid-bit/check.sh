#!/bin/bash
[[ -u /srv/bastion/bin/rescue-console ]]
