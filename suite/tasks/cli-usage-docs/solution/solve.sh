#!/bin/bash
## See what the tool really offers.
bin/shelve --help
## Compare with the README, and find out what was renamed.
cat README.md etc/defaults.conf
## Replace the table's rows and update the two examples.
cat > /tmp/rows.md <<'EOF'
| `--library DIR` | `-l` | `photos` | Folder to file the photos in |
| `--layout PATTERN` | | `%Y/%m` | Date pattern of the subfolders |
| `--extensions LIST` | `-e` | `jpg,png,heic` | File types to pick up |
| `--on-clash ACTION` | | `skip` | Whether to skip or replace a photo that is already there |
| `--move` | `-m` | | Move photos instead of copying them |
| `--dry-run` | `-n` | | Show what would be done |
| `--quiet` | `-q` | | Print only errors |
| `--help` | `-h` | | Show this help |
EOF
sed -i -e '/^| --- /r /tmp/rows.md' -e '/^| `--/d' \
  -e '/^    bin\/shelve /{s/--dest /--library /;s/ -f / --layout /}' README.md
grep -e '^|' -e 'bin/shelve' README.md
