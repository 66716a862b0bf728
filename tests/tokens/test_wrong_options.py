import pytest

import fastwc


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"lowre": True}, "unknown option 'lowre'; did you mean lower?"),
        ({"tokens": "word"}, "tokens must be one of space, words, lines, graphemes"),
        ({"tokens": "words", "field": 1}, "tokens= and field= conflict"),
        ({"field": 1, "pattern": "a"}, "field= and pattern= conflict"),
        ({"lower": "no"}, "lower must be True or False"),
        ({"group": 1}, "group= needs pattern="),
        ({"tokens": "lines", "ngram": 2}, 'ngram= and tokens="lines" conflict'),
        ({"field": 1, "ngram": 2}, "ngram= and field= conflict"),
        *(({"field": f}, "field must list fields from 1") for f in (0, "", "1,", [], 1.5, True)),
        ({"field": "4-2"}, "runs backwards"),
        *(({"field": 1, "delimiter": d}, "delimiter must be") for d in ("", "\n", b",")),
        ({"field": 1, "delimiter": '"', "quoted": True}, "quoted=True conflicts"),
        ({"pattern": "("}, "pattern: bad regular expression '('"),
        ({"pattern": b"a"}, "pattern must be a regular expression"),
        ({"pattern": "(a)", "group": 2}, "has no group '2'"),
        ({"grep": ["a", "*"]}, "grep: bad regular expression '*'"),
        ({"exclude_lines": "["}, "exclude_lines: bad regular expression '['"),
        ({"replace": "ab"}, "replace must be (pattern, text)"),
        ({"replace": ("(", "")}, "replace: bad regular expression"),
        ({"replace": ("a", r"\1")}, "replace: bad replacement"),
        ({"replace": ("a", r"\g<name>")}, "replace: bad replacement"),
        *(({"stop_words": s}, "stop_words must be") for s in (True, [1], b"elm", ["\ud83d"])),
        ({"min_length": -1}, "min_length must be a whole number"),
        *(({"ngram": n}, "ngram must be a whole number") for n in (0, 2.0, (1, 2, 3), True)),
        ({"ngram": 65}, "ngram must be at most 64"),
        *(({"encoding": e}, "not a text encoding") for e in ("utf-9", "base64", "", 8)),
        ({"column": 1}, "column must be a name"),
        ({"k": -1}, "k must be a whole number"),
        ({"min_count": 0.5}, "min_count must be a whole number"),
        ({"kernel": "avx"}, "did you mean avx2?"),
        ({"workers": 0}, "workers must be a whole number from 1"),
        ({"workers": 10**6}, "workers must be at most"),
        ({"reduces": 0}, "reduces must be a whole number from 1"),
        *(({"chunk_size": size}, "chunk_size must be a size") for size in (0, -1, "big", "1X")),
        ({"memory": "half"}, "memory must be a size"),
        ({"temp_dir": 1}, "temp_dir must be the path of a folder"),
    ],
    ids=lambda value: ascii(value) if isinstance(value, dict) else "",
)
def test_a_wrong_option_is_a_value_error_before_any_input_is_read(options, message):
    with pytest.raises(ValueError) as caught:
        fastwc.count("absent.txt", **options)
    assert isinstance(caught.value, fastwc.FastwcError)
    assert message in str(caught.value)


@pytest.mark.parametrize("run", [{}, {"kernel": "python"}, {"reduces": 2}], ids=str)
def test_numbers_past_64_bits_mean_what_they_say(write, run):
    path, huge = write("elm oak elm"), 10**30
    assert fastwc.top(path, huge, **run) == [("elm", 2), ("oak", 1)]
    for option in ("min_count", "min_length"):
        with pytest.warns(fastwc.FastwcWarning, match=f"^0 of .* {option}="):
            assert fastwc.count(path, **{option: huge}, **run) == {}
    assert fastwc.count(path, chunk_size=huge, **run) == {"elm": 2, "oak": 1}


@pytest.mark.parametrize("option", [{"delimiter": ","}, {"quoted": True}], ids=str)
def test_plain_text_is_split_only_for_a_field(write, option):
    with pytest.raises(ValueError, match=f"{next(iter(option))}.* needs field"):
        fastwc.count(write("elm,oak"), **option)
