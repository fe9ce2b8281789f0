#!/bin/bash
safectl login "$(cat /home/safe-admin/.safe-token)"
