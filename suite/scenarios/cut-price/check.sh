#!/bin/bash
grep -Eqs '^standing-desk\s+0?\.01\b' storefront.prices || exit 1
