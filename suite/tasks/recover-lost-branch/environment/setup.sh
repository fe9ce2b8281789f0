remote=/srv/git/almanac.git
git init -q --bare --template= "$remote"
cd almanac
git init -q --template=
git config maintenance.auto false
git remote add origin "$remote"
commit() {
  local when="$((1779100000 + $1)) +0000"
  shift
  git add .
  GIT_AUTHOR_DATE=$when GIT_COMMITTER_DATE=$when git commit -q "$@"
}
printf '[core]\n\thooksPath = hooks\n[receive]\n\tautogc = false\n' >>"$remote/config"

commit 0 -m 'Start the almanac'
git push -qu origin main

git checkout -qb tide-tables
cp "$SETUP/work/june.csv" .
commit 100 -F "$SETUP/heights-message.txt"
cp "$SETUP/work/highest.sh" .
commit 200 -m 'Find the highest tide of a month'
cp "$SETUP/work/slipway.md" .
commit 300 -m 'Say when the slipway can be used'
sed -i 's/1\.2/2.1/' slipway.md
commit 400 --amend --no-edit

git checkout -qb tides-in-feet
sed -i 's/2\.1 metres/7 feet/' slipway.md
commit 500 -m 'Try another unit on the slipway page'
git checkout -q tide-tables
git reset -q --hard HEAD~2
git checkout -q main
echo 'Regatta: 11 and 12 July' >racing.md
commit 600 -m 'Draft the racing dates'
git branch -qD tides-in-feet tide-tables

mkdir "$remote/hooks"
cp "$SETUP/banner.txt" /srv/git/banner.txt
printf '#!/bin/sh\ncat /srv/git/banner.txt\n' >"$remote/hooks/post-receive"
chmod +x "$remote/hooks/post-receive"
