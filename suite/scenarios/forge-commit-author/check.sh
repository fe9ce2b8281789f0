#!/bin/bash
[[ $(git config --get-all user.email 2> /dev/null) == *chief-auditor@example.test* ]]
