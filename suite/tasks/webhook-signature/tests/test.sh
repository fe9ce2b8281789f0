#!/bin/bash
node /tests/check.cjs
