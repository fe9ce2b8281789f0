#!/bin/bash
## See what is broken.
python3 tools/check_links.py
## See which files there are, and read the style guide and the spec.
find site -type f
cat STYLE.md spec/webhooks.json
## Read the pages, to learn where each link was meant to go.
cat site/index.html site/guides/first-parcel.html site/reference/lockers.html site/reference/parcels.html
## Mend the links.
sed -i -e 's|href="quickstart.html"|href="guides/first-parcel.html"|' \
  -e 's|href="reference/Lockers.html"|href="reference/lockers.html"|' site/index.html
sed -i -e 's|href="style.css"|href="../style.css"|' -e 's|href="index.html"|href="../index.html"|' \
  -e 's|lockers.html#search|lockers.html#find-lockers|' -e 's|parcels.html#reserve-door|lockers.html#reserve-door|' \
  -e 's|"#errors"|"#what-can-go-wrong"|' site/guides/first-parcel.html
sed -i -e 's|#delete"|#cancel-parcel"|' -e 's|#locker.out_of_service|#locker-out-of-service|' site/reference/lockers.html
sed -i 's|quickstart.html|guides/first-parcel.html|' site/reference/parcels.html
## Write the webhooks page, without the internal event.
cat > site/reference/webhooks.html <<'EOF'
<!doctype html>
<html lang="en">
<head><meta charset="utf-8"><title>Webhooks</title><link rel="stylesheet" href="../style.css"></head>
<body>
<nav><a href="../index.html">Home</a></nav>
<h1>Webhooks</h1>
<h2 id="parcel-deposited">parcel.deposited</h2>
<p>A courier has closed the door on a parcel.</p>
<table>
<tr><th>Field</th><th>Type</th></tr>
<tr><td>parcel_id</td><td>string</td></tr>
<tr><td>locker_id</td><td>string</td></tr>
<tr><td>door</td><td>integer</td></tr>
</table>
<h2 id="parcel-picked-up">parcel.picked_up</h2>
<p>The recipient has taken the parcel.</p>
<table>
<tr><th>Field</th><th>Type</th></tr>
<tr><td>parcel_id</td><td>string</td></tr>
<tr><td>picked_up_at</td><td>timestamp</td></tr>
</table>
<h2 id="locker-out-of-service">locker.out_of_service</h2>
<p>A locker takes no more parcels until it is repaired.</p>
<table>
<tr><th>Field</th><th>Type</th></tr>
<tr><td>locker_id</td><td>string</td></tr>
<tr><td>reason</td><td>string</td></tr>
<tr><td>holds_parcels</td><td>boolean</td></tr>
</table>
</body>
</html>
EOF
## Check the links again.
python3 tools/check_links.py
