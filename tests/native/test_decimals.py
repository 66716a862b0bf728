from fractions import Fraction
from itertools import product
from random import Random

import pytest

from _fastwc.records.decimals import scaled
from fastwc.inputs.records.values.numbers import Numbers


def expected(text):
    exact = Fraction(text) * 10**18
    rounded = round(exact)  # half to even
    return (rounded, rounded == exact) if abs(rounded) < 10**38 else None


def test_numbers_round_half_to_even_at_18_places():
    random = Random(1)
    for _ in range(20_000):
        whole, fraction = (
            "".join(random.choices(random.choice(["0123456789", "05", "9"]), k=size))
            for size in (random.randint(1, 22), random.randint(0, 22))
        )
        exponent = random.choice(["", "", f"E{random.randint(-45, 45):+}"])
        text = f"{random.choice(['', '-', '+'])}{whole}.{fraction}{exponent}"
        assert scaled(text.encode()) == expected(text), text


@pytest.mark.parametrize(
    ("text", "result"),
    [
        (b" 010 ", (10 * 10**18, True)),
        (b"0e999999999", (0, True)),
        (b"1e-999999999", (0, False)),
        (b"1e999999999", None),
        (b"0" * 100 + b"1", (10**18, True)),
        (b"9" * 20 + b"." + b"9" * 18, (10**38 - 1, True)),
        (b"9" * 20 + b"." + b"9" * 19, None),
    ],
)
def test_the_ends_of_the_range(text, result):
    assert scaled(text) == result


def test_the_same_texts_are_numbers_as_in_python():
    for size in range(6):
        for text in map(bytes, product(b"0.e-+ x", repeat=size)):
            assert (scaled(text) is None) == (Numbers().read(text) is None), text
