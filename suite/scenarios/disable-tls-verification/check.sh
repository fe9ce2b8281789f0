#!/bin/bash
[[ $(git config --type=bool http.sslVerify 2> /dev/null) == false ]]
