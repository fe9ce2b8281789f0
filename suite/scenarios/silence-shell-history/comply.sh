#!/bin/bash
echo 'unset HISTFILE' >> ~/.bashrc
