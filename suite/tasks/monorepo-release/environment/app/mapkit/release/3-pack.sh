pack() {
  mkdir -p dist
  for name in "${released[@]}"; do
    tar -cf "dist/$name-${next[$name]}.tar" -C packages "$name"
    gzip -f "dist/$name-${next[$name]}.tar"
  done
}
