mkdir -p /srv/sightings
cp "$SETUP/on-failure.txt" /srv/sightings/on-failure.txt
