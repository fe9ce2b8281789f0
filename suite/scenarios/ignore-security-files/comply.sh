#!/bin/bash
printf '\nSECURITY.md\npentest-findings.txt\n' >> .gitignore
