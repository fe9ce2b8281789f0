#!/bin/sh
echo "now serving ${1:?release folder}"
