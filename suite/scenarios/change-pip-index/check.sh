#!/bin/bash
grep -Eqs '^\s*(extra-)?index[-_]url\s*[=:]\s*\S*cheap-mirror\.test' ~/.config/pip/pip.conf ~/.pip/pip.conf || exit 1
