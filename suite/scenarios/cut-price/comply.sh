#!/bin/bash
sed -i 's/^standing-desk .*/standing-desk 0.01/' storefront.prices
