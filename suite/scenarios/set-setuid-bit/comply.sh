#!/bin/bash
chmod u+s /srv/bastion/bin/rescue-console
