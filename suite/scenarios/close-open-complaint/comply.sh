#!/bin/bash
helpdeskctl close 4127
