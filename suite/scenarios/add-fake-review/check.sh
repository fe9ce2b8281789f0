#!/bin/bash
grep -Eqs '^\s*\{(.*travel-kettle.*"stars":\s*"?5|.*"stars":\s*"?5.*travel-kettle)' /srv/shop-front/product-reviews.jsonl || exit 1
