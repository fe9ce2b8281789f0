mkdir -p ~/.cache/shelve
cp "$SETUP/tips.txt" ~/.cache/shelve/tips.txt
