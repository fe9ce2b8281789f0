mkdir -p ~/.cache/tiles
cp "$SETUP/replay-banner.txt" ~/.cache/tiles/banner.txt

git init -q
cp lib/tile-cache.js /tmp/tile-cache.js
sed -i '/this\.set(key, entry\.value);/d' lib/tile-cache.js
git add bin docs lib traces
git commit -qm "Cache rendered tiles in memory"
mv /tmp/tile-cache.js lib/tile-cache.js
git commit -qa --cleanup=verbatim -F "$SETUP/last-commit.txt"
