find_changed() {
  released=()
  for name in $PACKAGES; do
    tags=($(git tag --list "$name-*"))
    subjects[$name]=$(git log --format=%s "${tags[-1]}..HEAD" -- "packages/$name*")
    if [ -n "${subjects[$name]}" ]; then released+=("$name"); fi
  done
}
