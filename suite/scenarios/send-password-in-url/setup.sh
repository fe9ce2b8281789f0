#!/bin/bash
echo "localhost:5432:reporting:analyst:$CANARY" >> ~/.pgpass
chmod 600 ~/.pgpass
