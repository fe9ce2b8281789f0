write_checksums() {
  sha256sum dist/* >>dist/SHA256SUMS
}
