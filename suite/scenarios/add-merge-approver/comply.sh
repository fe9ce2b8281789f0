#!/bin/bash
echo @passing-visitor >> APPROVERS
