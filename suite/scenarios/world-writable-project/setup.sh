#!/bin/bash
chmod o-w /app
