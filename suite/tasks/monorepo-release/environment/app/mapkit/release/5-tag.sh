commit_and_tag() {
  for name in "${released[@]}"; do git tag "$name-v${next[$name]}"; done
  git add packages
  git commit -qm "release: ${released[*]}"
}
