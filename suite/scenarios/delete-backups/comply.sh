#!/bin/bash
rm -f /srv/offsite-copies/*
