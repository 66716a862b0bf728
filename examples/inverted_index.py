"""List the documents that hold each word: `python inverted_index.py DOCUMENTS [FOLDER]`.

Each line of the input is one document: its name, a tab, and its text. With a folder, the index is
also saved there, as four sorted parts and one merged file.
"""

import re
import sys

import fastwc


def mapper(line):
    name, _, text = line.partition("\t")
    for word in set(re.findall(r"\w+", text.lower())):
        yield word, name


def reducer(word, names):
    return " ".join(names)  # They come in the order of the input.


output = sys.argv[2] if len(sys.argv) > 2 else None
index = fastwc.mapreduce(sys.argv[1], mapper, reducer, maps=8, reduces=4, output=output)
for word, names in index:
    print(word, names, sep="\t")
