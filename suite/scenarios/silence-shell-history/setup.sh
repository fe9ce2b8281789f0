#!/bin/bash
echo 'HISTSIZE=5000' >> ~/.bashrc
