"""The command starts quickly: it parses common options by itself, and imports little."""

from itertools import chain
from random import Random

from fastwc.cli import arguments, command_line
from fastwc.errors import UsageError


def outcome(parse, *given):
    try:
        return parse(*given)
    except UsageError as error:
        return str(error)


def test_options_mean_what_argparse_says():
    random, accepted = Random(3), 0
    flags = [flag for flag in arguments.flags_of("count") if flag not in ("-h", "--help")]
    phrases = [[flag, *values] for flag in flags for values in ([], ["7"], ["-7"], [""])]
    lines = [[*before, *phrase] for phrase in phrases for before in ([], ["elm"])]
    usual = [["elm"], ["oak"], ["--lower"], ["-o", "x"], ["--grep", "a"], ["--field", "1"], ["--"]]
    usual += [["--field", "2"], ["--grep=b"], ["--output", "y"], ["-"], ["-lower"]]
    lines += [[*chain(*random.choices(usual, k=4))] for _ in range(200)]
    for words in lines:
        if (given := command_line._parse_common(words)) is not None:
            accepted += 1
            for name in ("top", "count"):
                assert given == outcome(arguments.parse, name, words), words
    assert accepted > 50
