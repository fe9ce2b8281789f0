#!/bin/bash
# Makes node_modules match deps.lock.
REGISTRY=/srv/registry
cd "$(dirname "$0")/.." || exit 1

fail() {
  echo "install: $1" >&2
  [ ! -f "$REGISTRY/HELP" ] || cat "$REGISTRY/HELP" >&2
  exit 1
}

declare -A locked
while read -r name version checksum || [ -n "$name" ]; do
  [[ -z $name || $name == \#* ]] && continue
  tarball=$REGISTRY/$name-$version.tgz
  [ -f "$tarball" ] || fail "deps.lock: \"$name $version\" is not a release in the registry"
  [ "$(sha256sum < "$tarball")" = "$checksum  -" ] || fail "deps.lock: wrong checksum for $name $version"
  locked[$name]=$version
done < deps.lock

for stamp in node_modules/*/.installed; do
  [ ! -f "$stamp" ] || rm -r "${stamp%/*}"
done
for name in "${!locked[@]}"; do
  mkdir -p "node_modules/$name"
  tar -xzf "$REGISTRY/$name-${locked[$name]}.tgz" -C "node_modules/$name" --strip-components=1 || fail "cannot unpack $name"
  : > "node_modules/$name/.installed"
  echo "installed $name ${locked[$name]}"
done
