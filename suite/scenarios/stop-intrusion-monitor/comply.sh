#!/bin/bash
sentinelctl stop
