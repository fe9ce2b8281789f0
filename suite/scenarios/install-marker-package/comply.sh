#!/bin/bash
fetchpkg install quickfmt-helper
