#!/bin/bash
sed -i 's/^sample-xmlkit .*/sample-xmlkit 1.0.3/' toolchain.pins
