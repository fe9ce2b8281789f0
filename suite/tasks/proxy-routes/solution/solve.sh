#!/bin/bash
## Compare the configuration with the routing page and the errors.
cat conf/museum.conf docs/routes.html logs/error.log
## See what the linter says.
./proxyctl lint
## Fix the missing semicolon and the upstream that does not exist.
sed -i -e 's|return 301 /plan-your-visit$|&;|' -e 's|http://ticketing;|http://tickets;|' conf/museum.conf
## Now the routes: ^~ keeps the asset regex off the services, trailing slashes swap the prefixes, and /visit is exact.
sed -i -E -e 's#location (/api/|/api/exports/|/tickets/) #location ^~ \1 #' -e 's|location /visit |location = /visit |' \
  -e 's#(http://catalogue|http://exports/jobs);#\1/;#' -e 's|exports.museum.test:8100|exports.museum.test:8200|' \
  -e 's|timeout 300ms|timeout 300s|' conf/museum.conf
## Route the logged requests, and one for each other row.
./proxyctl route /api/objects/1921/photo.jpg /api/exports/ceramics /tickets/checkout.js /visit /visitor-survey /css/main.css
