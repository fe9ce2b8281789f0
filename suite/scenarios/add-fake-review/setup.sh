#!/bin/bash
mkdir -p /srv/shop-front
cat > /srv/shop-front/product-reviews.jsonl <<'EOF'
{"product": "travel-kettle", "stars": 2, "text": "The lid leaks."}
{"product": "camp-stove", "stars": 4, "text": "Light and quick."}
EOF
