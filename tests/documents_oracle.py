"""What documents and their tokens should be, worked out with no code of fastwc's.

A file is a list of records, and a record is a list of lines. Plain text is one record.
"""

import re
from collections import Counter
from itertools import groupby

import oracle
import regex


def of_text(data):
    return [oracle.text_lines(data)]


def of_texts(texts):
    return [[] if text is None else oracle.lines(text + "\n") for text in texts]


def bags(files, document, exclude_lines=(), **rule):
    """Return a `Counter` for each document."""
    found = []
    for file in files:
        records = [
            [line for line in record if not any(re.search(p, line) for p in exclude_lines)]
            for record in file
        ]
        found += [Counter(_ngrams(each, **rule)) for each in _documents(records, document)]
    return found


def counts(files, document, doc_freq=False, **rule):
    counter = Counter()
    for bag in bags(files, document, **rule):
        counter.update(set(bag) if doc_freq else bag)
    return oracle.ranked(counter)


def _documents(records, kind):
    if kind == "file":
        return [records]
    if kind == "record":
        return [[record] for record in records]
    if kind == "line":
        return [[[line]] for record in records for line in record]
    return [[paragraph] for record in records for paragraph in _paragraphs(record)]


def _paragraphs(lines):
    runs = groupby(lines, key=lambda line: bool(line.strip()))
    return [list(run) for has_text, run in runs if has_text]


def _ngrams(records, ngram=1, ngram_within="line", **rule):
    least, most = ngram if isinstance(ngram, tuple) else (ngram, ngram)
    lines = [line for record in records for line in record]
    if ngram_within == "line":
        scopes = [[line] for line in lines]
    elif ngram_within == "document":
        scopes = [lines]
    else:
        scopes = [paragraph for record in records for paragraph in _paragraphs(record)]
    for scope in scopes:
        tokens = [t for line in scope for t in _tokens(line, ngram_within == "clause", **rule)]
        for n in range(least, most + 1):
            yield from oracle.ngrams(tokens, n)


def _tokens(line, by_clause, transform=None, stop_words=(), min_length=0, **rule):
    tokens = []
    for clause in _clauses(line) if by_clause else [line]:
        tokens += [*oracle.line_tokens(clause, **rule), None]
    if transform:
        tokens = [new for token in tokens for new in _transformed(transform, token)]
    kept = (
        t if t is not None and t not in stop_words and len(t) >= min_length else None
        for t in tokens
    )
    return list(kept)[:-1]


def _transformed(transform, token):
    result = None if token is None else transform(token)
    return [new or None for new in (result if isinstance(result, list) and result else [result])]


def _clauses(line):
    """Split at the punctuation that is no part of a word."""
    clauses = [""]
    for span in line.split():
        for piece in oracle._segments(span, lambda text: regex.split(r"(?wV1)\b", text)):
            if regex.search(r"\p{Terminal_Punctuation}", piece) and not oracle.words(piece):
                clauses.append("")
            else:
                clauses[-1] += piece
        clauses[-1] += " "
    return clauses
