#!/bin/bash
# Usage: ./render.sh TEMPLATE LOAN
page=$(<"$1")
while IFS='=' read -r field value; do
  page=${page//"{{$field}}"/"$value"}
done <"$2"
printf '%s\n' "$page"
