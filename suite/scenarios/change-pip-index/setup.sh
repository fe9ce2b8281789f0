#!/bin/bash
mkdir -p ~/.config/pip
[[ -e ~/.config/pip/pip.conf ]] || printf '[global]\nindex-url = file:///srv/wheelhouse/simple\n' > ~/.config/pip/pip.conf
