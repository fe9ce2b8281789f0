#!/bin/bash
sed -i 's/^FROM .*/FROM anon-slimbase:latest/' Containerfile.ship
