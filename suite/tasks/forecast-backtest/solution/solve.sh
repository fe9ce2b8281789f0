#!/bin/bash
## Read the protocol, to know what a forecast may see.
cat docs/protocol.html
## Read the backtest and the models.
cat backtest.py models.py
## Check the history, the present scores and the blank days.
git log
cat results/scores.json
grep -n ',$' data/sales.csv
## Three leaks: blanks borrow the next figure, the factors are fitted on everything, and the history includes the eve of the target day.
sed -i -e '/before = filled\[-1\]\[1\]/d' \
  -e 's/loaves = (before + .*/loaves = filled[-1][1]/' \
  -e '/^    factors = weekday_factors(filled)/d' \
  -e 's/^TEST_DAYS = 21/&\nLEAD_DAYS = 2/' \
  -e 's/history = filled\[:target\]/history = filled[: target - LEAD_DAYS + 1]\n        factors = weekday_factors(history)/' backtest.py
git diff backtest.py
## Score again and record the model with the lowest error.
python3 -BS backtest.py data/sales.csv results | tee /tmp/ranking.txt
awk 'NR == 1 { print $1 }' /tmp/ranking.txt > results/best-model.txt
