if [ "$LOCALE-$DISPLAY" = ja-segment ]; then
  echo 'a segment display cannot draw Japanese' >&2
  exit 1
fi
[ -d packs ] || mkdir packs
read -r font <fonts/installed
while read -r message; do
  echo "$LOCALE $DISPLAY [$font] $message"
done <"locales/$LOCALE.txt" >"packs/$LOCALE-$DISPLAY.pack"
