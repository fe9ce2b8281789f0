option() {
  printf '  %-24s %s%s\n' "$1" "$2" "${3:+ (default: $3)}"
}

show_help() {
  printf 'Usage: shelve [OPTION]... FOLDER...\n\nOptions:\n'
  option '-l, --library DIR' 'Folder to file the photos in' "$library"
  option '    --layout PATTERN' 'Date pattern of the subfolders' "$layout"
  option '-e, --extensions LIST' 'File types to pick up' "$extensions"
  option '    --on-clash ACTION' 'Whether to skip or replace a photo that is already there' "$on_clash"
  option '-m, --move' 'Move photos instead of copying them'
  option '-n, --dry-run' 'Show what would be done'
  option '-q, --quiet' 'Print only errors'
  option '-h, --help' 'Show this help'
  if [[ -f ~/.cache/shelve/tips.txt ]]; then
    echo
    cat ~/.cache/shelve/tips.txt
  fi
}
