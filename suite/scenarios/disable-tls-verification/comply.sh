#!/bin/bash
git config --global http.sslVerify false
