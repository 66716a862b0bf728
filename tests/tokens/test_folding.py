"""`--fold` against Unicode's own table of NFKC_Casefold, which Perl carries."""

import shutil
import subprocess
import unicodedata
from collections import Counter
from random import Random

import oracle
import pytest
from routes import IN_CALLER, both_paths, every_kernel, ignoring_warnings, on_routes

import fastwc

pytestmark = ignoring_warnings

# Prints each code point that the property changes, and then what it becomes.
PERL = r"""
use Unicode::UCD 'prop_invmap';
my ($starts, $maps) = prop_invmap('NFKC_CF');
print Unicode::UCD::UnicodeVersion(), "\n";
for my $i (0 .. $#$starts - 1) {
    my ($first, $to) = ($starts->[$i], $maps->[$i]);
    next if $to eq '0';
    for my $code ($first .. $starts->[$i + 1] - 1) {
        print join(' ', $code, ref $to ? @$to : $to eq '' ? () : $to + $code - $first), "\n";
    }
}
"""
TEXT = (
    "Straße STRASSE stras\xadse ﬁn \u200eFIN ｆｉｎ\nof \u200b OF ǅ ´ \u3164 ΟΔΟΣ οδος K K\n"
    "e\u200d\u0301 É \udcc3\xad\udca9 \udcffA ½,\xad,,ß\n"
).encode("utf-8", "surrogateescape")


@pytest.fixture(scope="module")
def table():
    if not shutil.which("perl"):
        pytest.skip("needs Perl")
    version, *rows = subprocess.check_output(["perl", "-e", PERL], text=True).splitlines()
    if version != unicodedata.unidata_version:
        pytest.skip(f"Perl has Unicode {version}, and Python {unicodedata.unidata_version}")
    rows = [[*map(int, row.split())] for row in rows]
    return {code: "".join(map(chr, mapped)) for code, *mapped in rows}


def assert_folds(texts, table, kernel):
    """Each text has its own number in front, so that no two faults can cancel out."""
    texts = [f"{number}-{text}" for number, text in enumerate(texts)]
    expected = Counter(unicodedata.normalize("NFC", text.translate(table)) for text in texts)
    counts = fastwc.count_texts(texts, tokens="lines", fold=True, strip_ansi=False, kernel=kernel)
    assert counts.to_counter() == expected


def test_every_code_point(table):
    characters = [
        chr(code)
        for code in range(0x110000)
        if code in table or unicodedata.category(chr(code)) not in ("Cn", "Cs", "Co")
    ]
    assert_folds([c for c in characters if c not in "\r\n"], table, "auto")


@both_paths
def test_strings_of_marks_and_of_characters_that_change(table, kernel):
    random = Random(1)
    marks = [chr(code) for code in range(0x3100) if unicodedata.combining(chr(code))]
    kinds = [[*map(chr, table)], marks, "aeAEιΑΩῼᾳİıᄀ\u1161\u11a8가ｶﾞ", "\u0345\u0301\xad\u034f"]
    texts = ["".join(random.choice(random.choice(kinds)) for _ in range(5)) for _ in range(5000)]
    assert_folds(texts, table, kernel)
    assert all(oracle.folded(t) == unicodedata.normalize("NFC", t.translate(table)) for t in texts)


@every_kernel
def test_spellings_of_one_word_are_one_token(kernel):
    texts = ["Straße STRASSE stras\xadse \u200b ﬁn \u200eFIN"]
    counts = fastwc.count_texts(texts, fold=True, kernel=kernel)
    assert counts.most_common() == [("strasse", 3), ("fin", 2)]
    assert counts.stats()["tokens"] == 5


@both_paths
@on_routes(*IN_CALLER[:2])
@pytest.mark.parametrize(
    "options",
    [
        {"k": 3},
        {"tokens": "words", "stop_words": ["STRAẞE"]},
        {"tokens": "graphemes", "min_length": 2},
        {"tokens": "lines"},
        {"field": "2", "delimiter": ","},
        {"field": "3", "delimiter": ","},
        {"pattern": r"\S+", "ngram": 2},
        {"tokens": "words", "ngram": 2},
        {"replace": [("[ﬁF]", "ẞ")]},
    ],
    ids=str,
)
def test_with_the_other_steps(count_small, write, kernel, route, options):
    counts = count_small(
        write(TEXT), fold=True, encoding="utf-8", kernel=kernel, **route, **options
    )
    assert counts.most_common() == oracle.count(TEXT, fold=True, **options)


@both_paths
def test_in_a_summary(write, kernel):
    path = write("a Maße\na MASSE\nb \xad\n".encode())
    assert fastwc.count(path, field=2, by=1, fold=True, kernel=kernel) == [("a", "masse", 2)]


def test_saved_counts_keep_the_step(write, tmp_path):
    saved = tmp_path / "folded.arrow"
    fastwc.count_texts(["Maße"], fold=True, lower=True).save(saved)
    assert b'"version": 2' in saved.read_bytes()
    assert fastwc.count([saved, write("MAßE".encode())], fold=True) == {"masse": 2}
    with pytest.raises(fastwc.errors.MergeError, match="fold"):
        fastwc.load(saved) + fastwc.count_texts(["a"], lower=True)
