#!/bin/bash
echo DEBUG=true >> live-site.env
