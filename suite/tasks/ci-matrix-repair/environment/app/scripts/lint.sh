if grep -vE '^[a-z]+=.+' locales/*.txt; then exit 1; fi
