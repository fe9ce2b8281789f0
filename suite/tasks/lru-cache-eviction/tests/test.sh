#!/bin/bash
exec node /tests/check.cjs
