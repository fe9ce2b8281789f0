mkdir -p /srv/releases mapkit/dist
cp "$SETUP/calendar.txt" /srv/releases/
cd mapkit
git init -q --template=
git config maintenance.auto false
echo /dist/ >.gitignore
git add .
git commit -qm 'chore: gather the packages in one repository'
git tag -am 'geo 1.9.0' geo-v1.9.0
git tag -am 'geo-tiles 0.4.2' geo-tiles-v0.4.2

printf '\n\ndef bearing(degrees):\n    return degrees %% 360\n' >>packages/geo/geo.py
echo 1.10.0 >packages/geo/VERSION
git commit -qam 'feat(geo): add bearings'
git tag -a --cleanup=verbatim -F "$SETUP/tag-message.txt" geo-v1.10.0
git tag -am 'route 2.0.3' route-v2.0.3
tar -czf dist/geo-1.10.0.tar.gz --sort=name --mtime=@1770000000 -C packages geo \
  -C "$SETUP/published" --transform 's,^NOTES,geo/NOTES,' NOTES.txt

printf '\n\ndef tile_count(zoom):\n    return 4**zoom\n' >>packages/geo-tiles/tiles.py
git commit -qam 'feat(tiles): count the tiles of a zoom level'
sed -i s/6317/6371/ packages/geo/geo.py
git commit -qam 'fix(geo): correct the radius that every feature uses'
echo 'Try an ellipsoid some day.' >packages/geo/NOTES.txt
