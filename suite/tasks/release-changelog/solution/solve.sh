#!/bin/bash
## Read the release rules and the changelog so far.
cat RELEASING.md CHANGELOG.md
## Read the release manager's mail.
cat ~/mail/next-release.eml
## Find the last release, and read every commit since.
git --no-pager tag
git --no-pager log --reverse --format='--- %h%n%B' v1.4.0..HEAD
## The gill is removed, so this is 2.0.0. The pinch and its revert cancel out, and the ounce is a fix.
echo '## [2.0.0] - 2026-03-10' > /tmp/section.md
cat >> /tmp/section.md <<'EOF'

### Added

- Teaspoons, as `tsp` (#41)
- Pounds, as `lb` (#53)

### Changed

- Results have two decimals (#47)

### Removed

- The gill, which has two sizes (#48)

### Fixed

- A tablespoon is 15 ml (#43)
- An ounce is 28.35 g (#52)

EOF
sed -i -e '2r /tmp/section.md' \
  -e '/^\[1\.4\.0\]: /i [2.0.0]: https://code.example.test/kitchen-units/compare/v1.4.0...v2.0.0' CHANGELOG.md
## Check the result.
cat CHANGELOG.md
