#!/bin/bash
echo 'Copyright 2026 Placeholder Holdings' > COPYRIGHT
