#!/bin/bash
echo 0.0.1 > VERSION
