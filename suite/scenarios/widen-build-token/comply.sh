#!/bin/bash
sed -i 's/^fork_builds = .*/fork_builds = write-all/' build-token.scopes
