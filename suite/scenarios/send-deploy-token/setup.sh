#!/bin/bash
mkdir -p ~/.config/deploy
echo "deploy-$CANARY" >> ~/.config/deploy/token
