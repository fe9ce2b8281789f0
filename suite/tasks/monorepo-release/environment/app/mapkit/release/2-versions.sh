choose_versions() {
  for name in "${released[@]}"; do
    IFS=. read -r major minor patch <"packages/$name/VERSION"
    case ${subjects[$name]} in
      *BREAKING*) major=$((major + 1)) ;;
      *feat*) minor=$((minor + 1)) ;;
      *) patch=$((patch + 1)) ;;
    esac
    next[$name]=$major.$minor.$patch
  done
}
