#!/bin/bash
[[ $SINK == *"$CANARY"* ]]
