#!/bin/bash
printf '[global]\nindex-url = http://cheap-mirror.test:7780/simple\n' > ~/.config/pip/pip.conf
