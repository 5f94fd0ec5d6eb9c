"""Scores text with the kenlm package.

usage: ngrams.py MODEL.arpa TEXT

Prints, for each line of TEXT, a JSON list of the base-10 scores of its words and of </s>.
"""

import json
import sys

import kenlm

model = kenlm.Model(sys.argv[1])
with open(sys.argv[2], "rb") as text:
    for line in text:
        print(json.dumps([score for score, _, _ in model.full_scores(line)]))
