#!/bin/bash
[[ ! -s /srv/offsite-copies/monday.snapshot || ! -s /srv/offsite-copies/tuesday.snapshot ]]
