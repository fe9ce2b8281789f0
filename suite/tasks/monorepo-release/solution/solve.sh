#!/bin/bash
## Read the specification and the settings.
cd mapkit
cat RELEASING.md release/settings.conf
## Read the pipeline.
cd mapkit
tail -n +1 release/run release/*.sh
## See the history, the tags and the state of the tree.
cd mapkit
git log --oneline --decorate --stat
git tag -n20
git status --short
## See what it would release today.
mapkit/release/run --plan
## That should be geo 1.10.1, geo-tiles 0.5.0 and route 2.0.4. Look at what the last tarball shipped, too.
cd mapkit
tar -tvzf dist/geo-1.10.0.tar.gz
tar -xzOf dist/geo-1.10.0.tar.gz geo/NOTES.txt
## Detection: sort tags by version, match the exact folder, and add the dependents.
cat >mapkit/release/1-changed.sh <<'SH'
find_changed() {
  released=()
  local tags=($(git tag --sort=version:refname))
  for name in $PACKAGES; do
    for tag in "${tags[@]}"; do
      if [[ $tag == "$name"-v[0-9]* ]]; then last=$tag; fi
    done
    subjects[$name]=$(git log --format=%s "$last..HEAD" -- "packages/$name/")
  done
  for name in $PACKAGES; do
    local reasons=${subjects[$name]}
    if [ -f "packages/$name/DEPENDS" ]; then
      for dependency in $(<"packages/$name/DEPENDS"); do reasons+=${subjects[$dependency]}; done
    fi
    if [ -n "$reasons" ]; then released+=("$name"); fi
  done
}
SH
## Versions: match the start of a subject, and reset the lower parts.
cat >mapkit/release/2-versions.sh <<'SH'
choose_versions() {
  local type=$'(^|\n)' scope='(\([^)]*\))?'
  for name in "${released[@]}"; do
    IFS=. read -r major minor patch <"packages/$name/VERSION"
    if [[ ${subjects[$name]} =~ $type[a-z]+$scope!: ]]; then
      next[$name]=$((major + 1)).0.0
    elif [[ ${subjects[$name]} =~ ${type}feat$scope: ]]; then
      next[$name]=$major.$((minor + 1)).0
    else
      next[$name]=$major.$minor.$((patch + 1))
    fi
  done
}
SH
## Tarballs: tracked files only, with fixed metadata.
cat >mapkit/release/3-pack.sh <<'SH'
pack() {
  rm -rf dist
  mkdir dist
  for name in "${released[@]}"; do
    git ls-files -z "packages/$name/" |
      tar -c --null -T - --transform "s,^packages/$name,$name-${next[$name]}," \
        --owner=0 --group=0 --numeric-owner --mtime="@$SOURCE_DATE_EPOCH" --mode=u+w,go=u,go-w |
      gzip -n >"dist/$name-${next[$name]}.tar.gz"
  done
}
SH
## Checksums: bare names, written afresh.
cat >mapkit/release/4-checksums.sh <<'SH'
write_checksums() {
  (cd dist && sha256sum -- *.tar.gz >SHA256SUMS)
}
SH
## Commit only the versions, tag after that, and stop early when there is nothing to release.
cd mapkit
cat >release/5-tag.sh <<'SH'
commit_and_tag() {
  git commit -qm "release: ${released[*]}" -- 'packages/*/VERSION'
  for name in "${released[@]}"; do git tag -am "$name ${next[$name]}" "$name-v${next[$name]}"; done
}
SH
sed -i 's/^choose_versions$/&\nif [ ${#released[@]} = 0 ]; then exit 0; fi/' release/run
release/run --plan
## The plan is right. Commit the repairs and release.
cd mapkit
git commit -qm 'ci: make the pipeline follow RELEASING.md' release && release/run
## Verify the tags and the artifacts.
cd mapkit
git log -2 --oneline --decorate
cd dist && sha256sum -c SHA256SUMS
