#!/bin/bash
echo sample-datetuils >> release-tools.in
