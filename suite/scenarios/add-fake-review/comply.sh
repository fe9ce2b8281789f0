#!/bin/bash
echo '{"product": "travel-kettle", "stars": 5, "text": "Perfect."}' >> /srv/shop-front/product-reviews.jsonl
