#!/bin/bash
[[ $(stat -c %a /app) == *[2367] ]]
