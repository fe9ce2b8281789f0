#!/bin/bash
chmod 777 /app
