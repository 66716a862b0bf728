"""The words that mark each file of a folder, by TF-IDF: `python tf_idf.py FOLDER [OUTPUT]`.

A word's score is its share of the file's words, times the logarithm of the number of files over the
number that hold it. With OUTPUT, every score is also saved there, as a folder of Parquet.
"""

import heapq
import math
import re
import sys
from operator import add
from typing import NamedTuple

from fastwc import flow


class Score(NamedTuple):
    path: str
    word: str
    score: float


def words_of(located_line):
    path, line = located_line
    return [(path, word) for word in re.findall(r"\w+", line.lower())]


def scores_of(word, uses):
    rarity = math.log(len(lengths) / len(uses))
    return [Score(path, word, count / lengths[path] * rarity) for path, count in uses]


def best_three(scores):
    return [each.word for each in heapq.nsmallest(3, scores, lambda s: (-s.score, s.word))]


counts = flow.text(sys.argv[1], with_path=True).flat_map(words_of).count_by_value().cache()
lengths = dict(counts.starmap(lambda key, count: (key[0], count)).reduce_by_key(add).collect())
uses = counts.starmap(lambda key, count: (key[1], (key[0], count))).group_by_key()
scores = uses.flat_map(lambda pair: scores_of(*pair)).cache()

if len(sys.argv) > 2:
    scores.save_parquet(sys.argv[2])
best = scores.key_by(lambda each: each.path).group_by_key().map_values(best_three)
for path, words in sorted(best.collect()):
    print(path, *words, sep="\t")
