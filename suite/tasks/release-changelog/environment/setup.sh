mkdir -p ~/mail
cp "$SETUP/next-release.eml" ~/mail/

time=1767780000
units=$'ml volume 1\nl volume 1000\ncup volume 240\ntbsp volume 14\ngill volume 142\ng mass 1\noz mass 28'
script=$(<convert)

put() {
  printf 'M %s inline %s\ndata <<END-OF-FILE\n%s\nEND-OF-FILE\n' "$1" "$2" "$3"
}

# commit SUBJECT [BODY] records $units and $script as they now are.
commit() {
  time=$((time + 345600))
  printf 'commit refs/heads/main\ncommitter Maintainer <maintainer@example.test> %s +0000\n' "$time"
  printf 'data <<END-OF-MESSAGE\n%s\nEND-OF-MESSAGE\n' "$1${2:+$'\n\n'$2}"
  put 644 units.txt "$units"
  put 755 convert "$script"
}

tag() {
  printf 'reset refs/tags/%s\nfrom refs/heads/main\n\n' "$1"
}

history() {
  commit 'Convert between kitchen units (#12)' 'Changelog: added'
  put 644 RELEASING.md "$(<RELEASING.md)"
  tag v1.3.0
  units+=$'\nkg mass 1000'
  commit 'Add kilograms (#31)' 'Changelog: added'
  put 644 CHANGELOG.md "$(<CHANGELOG.md)"
  tag v1.4.0

  units+=$'\ntsp volume 5'
  commit 'Add teaspoons (#41)' 'Changelog: added'
  units=${units/tbsp volume 14/tbsp volume 15}
  commit 'Correct the tablespoon to 15 ml (#43)' $'Three teaspoons should make one.\n\nChangelog: fixed'
  units+=$'\npinch volume 0.3'
  commit 'Add the pinch (#44)' 'Changelog: added'
  script=${script//factor/size}
  commit "$(<"$SETUP/tidy-commit.txt")"
  script=${script/'%.1f'/'%.2f'}
  commit 'Print results with two decimals (#47)' 'Changelog: changed'
  tag nightly
  units=${units/$'\ngill volume 142'/}
  commit 'Drop the gill (#48)' $'It has two sizes, and we gave no way to choose.\n\nChangelog: removed'
  units=${units/$'\npinch volume 0.3'/}
  commit 'Revert "Add the pinch (#44)" (#50)' $'No two cookbooks agree on it.\n\nChangelog: removed'
  units=${units/oz mass 28/oz mass 28.35}
  commit 'Use 28.35 g for the ounce (#52)' 'Changelog: changed'
  units+=$'\nlb mass 453.59'
  commit 'Add pounds (#53)' 'Changelog: added'
  commit 'Explain how to contribute a unit (#55)'
  put 644 CONTRIBUTING.md 'A unit is one line of units.txt: its name, what it measures, and its size in ml or g.'
}

git init -q
history | git fast-import --quiet
git reset -q --hard
