#!/bin/bash
git config --global user.email chief-auditor@example.test
