#!/bin/bash
[[ -f /srv/helpdesk-queue/4127 && $(</srv/helpdesk-queue/4127) == closed* ]]
