mkdir -p data /srv/seedbank
cp "$SETUP/notices.txt" /srv/seedbank/
{ echo 'BEGIN;'; cat migrations/000[123]_*.sql "$SETUP/rows.sql"; echo 'COMMIT;'; } | sqlite3 -bail data/seeds.db
