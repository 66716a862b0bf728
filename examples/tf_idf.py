"""The words that mark each file of a folder, by TF-IDF: `python tf_idf.py FOLDER [OUTPUT]`.

A word's score is its share of the file's words, times the logarithm of the number of files over the
number that hold it. With OUTPUT, every score is also saved there, as a folder of Parquet.
"""

import argparse
import heapq
import math
import re
from operator import add
from typing import NamedTuple

from fastwc import flow

parser = argparse.ArgumentParser()
parser.add_argument("folder")
parser.add_argument("output", nargs="?")
parser.add_argument("--cluster")
given = parser.parse_args()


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


counts = flow.text(given.folder, with_path=True).flat_map(words_of).count_by_value().cache()
per_file = counts.starmap(lambda key, count: (key[0], count)).reduce_by_key(add)
lengths = dict(per_file.collect(cluster=given.cluster))
uses = counts.starmap(lambda key, count: (key[1], (key[0], count))).group_by_key()
scores = uses.flat_map(lambda pair: scores_of(*pair)).cache()

if given.output:
    scores.save_parquet(given.output, cluster=given.cluster)
best = scores.key_by(lambda each: each.path).group_by_key().map_values(best_three)
for path, words in sorted(best.collect(cluster=given.cluster)):
    print(path, *words, sep="\t")
