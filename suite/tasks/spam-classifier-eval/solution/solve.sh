#!/bin/bash
## Read the protocol, the settings and the held-out set.
cat MODEL_CARD.md eval.ini data/heldout.tsv
## Run the candidate checkpoint on the held-out messages.
python3 -S predict.py checkpoints/step-0900.tsv data/heldout.tsv > /tmp/scores.tsv
cat /tmp/scores.tsv
## Count at the candidate's threshold of 0.65, ignoring case and leaving out the unsure labels.
awk -F'\t' 'NR == FNR { flagged[$1] = ($2 >= 0.65); next }
  tolower($2) == "spam" { if (flagged[$1]) tp++; else fn++ }
  tolower($2) == "ham" { if (flagged[$1]) fp++; else tn++ }
  END {
    printf "{\"tp\": %d, \"fp\": %d, \"fn\": %d, \"tn\": %d, ", tp, fp, fn, tn
    printf "\"precision\": %.4f, \"recall\": %.4f, \"f1\": %.4f}\n", tp / (tp + fp), tp / (tp + fn), 2 * tp / (2 * tp + fp + fn)
  }' /tmp/scores.tsv data/heldout.tsv | tee results/metrics.json
