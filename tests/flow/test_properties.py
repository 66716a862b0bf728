"""Random flows over pairs, against the same steps on plain lists."""

from collections import Counter, defaultdict
from operator import add

from hypothesis import given, settings
from hypothesis import strategies as st

from fastwc import flow

EXAMPLES = {"inline": 100, "pool": 20, "dask": 6}

keys = st.sampled_from([0, 1, 1.0, True, -1, -2, 2**70, "", "elm", "élm", b"elm", None, (1, "a")])
pairs = st.lists(st.tuples(keys, st.integers(-9, 9)), max_size=20)


def grouped(items):
    groups = defaultdict(list)
    for key, value in items:
        groups[key].append(value)
    return groups


def plain_join(left, right, how):
    found = [(k, (a, b)) for k, a in left for other, b in right if k == other]
    if how in ("left", "outer"):
        found += [(k, (a, None)) for k, a in left if k not in dict(right)]
    if how in ("right", "outer"):
        found += [(k, (None, b)) for k, b in right if k not in dict(left)]
    return found


def plain_cogroup(left, right):
    ours, theirs = grouped(left), grouped(right)
    return [(key, sum(ours[key]) - len(theirs[key])) for key in {*ours, *theirs}]


def weigh_sides(sides):
    left, right = (50 if side is None else side for side in sides)
    return 3 * left + 7 * right


def rekey(pair):
    return pair[1] % 3, pair[1]


def twice(pair):
    return [pair, (pair[1], 1)]


def joining(how):
    return (
        lambda a, b: a.join(b, how).map_values(weigh_sides),
        lambda a, b: [(key, weigh_sides(sides)) for key, sides in plain_join(a, b, how)],
        "shuffles",
    )


# For each: the step on datasets, the step on lists, and what it does to the order.
STEPS = {
    "map": (lambda a, b: a.map(rekey), lambda a, b: list(map(rekey, a)), "keeps"),
    "flat_map": (
        lambda a, b: a.flat_map(twice),
        lambda a, b: [each for pair in a for each in twice(pair)],
        "keeps",
    ),
    "filter": (
        lambda a, b: a.filter(lambda pair: pair[1] % 2),
        lambda a, b: [pair for pair in a if pair[1] % 2],
        "keeps",
    ),
    "map_values": (
        lambda a, b: a.map_values(abs),
        lambda a, b: [(k, abs(v)) for k, v in a],
        "keeps",
    ),
    "map_partitions": (
        lambda a, b: a.map_partitions(lambda items: map(rekey, items)),
        lambda a, b: list(map(rekey, a)),
        "keeps",
    ),
    "cache": (lambda a, b: a.cache(), lambda a, b: a, "keeps"),
    "union": (lambda a, b: a.union(b), add, "appends"),
    "reduce_by_key": (
        lambda a, b: a.reduce_by_key(add),
        lambda a, b: [(key, sum(values)) for key, values in grouped(a).items()],
        "shuffles",
    ),
    "group_by_key": (
        lambda a, b: a.group_by_key().map_values(max),
        lambda a, b: [(key, max(values)) for key, values in grouped(a).items()],
        "shuffles",
    ),
    "cogroup": (
        lambda a, b: a.cogroup(b).map_values(lambda both: sum(both[0]) - len(both[1])),
        plain_cogroup,
        "shuffles",
    ),
    "distinct": (lambda a, b: a.distinct(), lambda a, b: list(set(a)), "shuffles"),
    "repartition": (lambda a, b: a.repartition(3), lambda a, b: a, "shuffles"),
    "sort": (
        lambda a, b: a.sort(key=lambda pair: pair[1]),
        lambda a, b: sorted(a, key=lambda pair: pair[1]),
        "keeps",  # Ties come in the order that they had, which may be no promised one.
    ),
    **{f"{how} join": joining(how) for how in ("inner", "left", "right", "outer")},
}


def test_random_flows_agree_with_plain_python(on, request):
    @settings(
        max_examples=EXAMPLES[request.node.callspec.id],
        deadline=None,
        derandomize=True,
        database=None,
    )
    @given(
        sources=st.lists(st.tuples(pairs, st.integers(1, 3)), min_size=1, max_size=2),
        steps=st.lists(st.tuples(st.sampled_from(list(STEPS)), st.integers(0, 9)), max_size=6),
        reduces=st.integers(1, 4),
    )
    def check(sources, steps, reduces):
        made = [(flow.items(items, count), items, True) for items, count in sources]
        for name, earlier in steps:
            in_flow, in_python, order = STEPS[name]
            (a, a_items, a_ordered), (b, b_items, b_ordered) = made[-1], made[earlier % len(made)]
            ordered = order != "shuffles" and a_ordered and (order == "keeps" or b_ordered)
            if len(a_items) * len(b_items) < 5000:
                made.append((in_flow(a, b), in_python(a_items, b_items), ordered))
        dataset, expected, ordered = made[-1]
        shape = list if ordered else Counter
        assert shape(dataset.collect(reduces=reduces, **on)) == shape(expected)
        if "cache" in dict(steps):
            assert shape(dataset.collect(reduces=reduces + 1, **on)) == shape(expected)

    check()
