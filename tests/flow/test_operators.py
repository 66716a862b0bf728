"""What each operator and result gives, on every engine."""

import gc
import os
from collections import Counter
from functools import lru_cache
from itertools import groupby
from operator import add
from pathlib import Path

import pytest

import fastwc
from fastwc import flow

TREES = [("elm", 1), ("oak", 2), ("elm", 3), ("ash", 4)]
HEIGHTS = [("elm", "tall"), ("yew", "low"), ("elm", "wide"), ("oak", None)]
MATCHES = [
    ("elm", (1, "tall")),
    ("elm", (1, "wide")),
    ("elm", (3, "tall")),
    ("elm", (3, "wide")),
    ("oak", (2, None)),
]


def test_per_item_steps_keep_the_order_of_the_source(on):
    words = flow.items(["elm oak", "", "ash alder yew"]).flat_map(str.split)
    pairs = words.filter(lambda word: word != "oak").key_by(len).map_values(str.upper)
    assert pairs.map(list).collect(**on) == [[3, "ELM"], [3, "ASH"], [5, "ALDER"], [3, "YEW"]]


def test_map_partitions_is_called_once_for_each_partition(on):
    parts = flow.items(range(5), partitions=2).map_partitions(lambda items: [list(items)])
    assert parts.collect(**on) == [[0, 1], [2, 3, 4]]


def test_source_calls_its_function_with_each_index(on):
    assert flow.source(lambda index: [index] * index, 4).collect(**on) == [1, 2, 2, 3, 3, 3]


def test_reduce_by_key_folds_each_keys_values(on):
    sums = flow.items(TREES).reduce_by_key(add).collect(**on)
    assert sorted(sums) == [("ash", 4), ("elm", 4), ("oak", 2)]


def test_cogroup_gives_both_sides_values(on):
    assert dict(flow.items(TREES).cogroup(flow.items(HEIGHTS)).collect(**on)) == {
        "ash": ([4], []),
        "elm": ([1, 3], ["tall", "wide"]),
        "oak": ([2], [None]),
        "yew": ([], ["low"]),
    }


@pytest.mark.parametrize(
    ("how", "unmatched"),
    [
        ("inner", []),
        ("left", [("ash", (4, None))]),
        ("right", [("yew", (None, "low"))]),
        ("outer", [("ash", (4, None)), ("yew", (None, "low"))]),
    ],
)
def test_join_pairs_every_match(on, how, unmatched):
    joined = flow.items(TREES, 2).join(flow.items(HEIGHTS, 1), how).collect(**on)
    assert Counter(joined) == Counter(MATCHES + unmatched)


def test_sort_is_stable_in_both_directions(on):
    words = ["oak", "alder", "elm", "fir", "birch", "ash", "willow"] * 3
    for reverse in (False, True):
        ordered = flow.items(words, 2).sort(key=len, reverse=reverse).collect(reduces=3, **on)
        assert ordered == sorted(words, key=len, reverse=reverse)


def test_repartition_deals_evenly(on):
    dealt = flow.items([7] * 30, 1).repartition(3).map_partitions(lambda items: [sum(items)])
    assert dealt.collect(**on) == [70, 70, 70]


def test_results_of_numbers(on):
    numbers = flow.items([5, 3, 9, 1, 9], 2)
    assert numbers.count(**on) == 5
    assert numbers.take(3, **on) == [5, 3, 9]
    assert numbers.reduce(add, initial=100, **on) == 127
    assert numbers.top(2, key=lambda n: -n, **on) == [1, 3]


def test_results_of_nothing(on):
    nothing = flow.items([])
    assert nothing.count(**on) == 0
    assert nothing.reduce_by_key(add).sort().collect(**on) == []
    assert nothing.reduce(add, initial=None, **on) is None
    with pytest.raises(fastwc.FastwcError, match="empty; give initial="):
        nothing.reduce(add, **on)


def test_for_each_visits_every_item(on, tmp_path):
    flow.items(["elm", "oak"]).for_each(lambda name: (tmp_path / name).touch(), **on)
    assert sorted(os.listdir(tmp_path)) == ["elm", "oak"]


def test_count_tokens_applies_the_rules(on):
    lines = flow.items(["The elm, the oak", "THE\nend", None, b"oak\xff"], 2)
    counts = lines.count_tokens(tokens="words", lower=True, **on)
    assert counts.most_common() == [("the", 3), ("oak", 2), ("elm", 1), ("end", 1)]


def test_count_tokens_tells_of_the_records_that_it_skips():
    lines = flow.items(['{"tree": "elm"}', "{oak"], 1)
    with pytest.warns(fastwc.FastwcWarning, match="1 skipped as invalid"):
        assert lines.count_tokens(field="tree", skip_invalid=True, workers=0) == {"elm": 1}


def test_save_text_writes_a_file_for_each_partition(on, tmp_path):
    flow.items(["élm", ("oak", 2), 3.5, "\udcff"], 2).save_text(tmp_path / "out", **on)
    assert {file.name: file.read_bytes() for file in (tmp_path / "out").iterdir()} == {
        "part-00000": "élm\noak\t2\n".encode(),
        "part-00001": b"3.5\n\xff\n",
    }
    assert os.listdir(tmp_path) == ["out"]


def test_side_files_are_found_by_name(on, tmp_path):
    (tmp_path / "factor.txt").write_text("10")

    def scaled_sum(a, b):
        path = Path(flow.side_file("factor.txt"))
        assert path.name == "factor.txt"
        return a + b + int(path.read_text())

    files = [tmp_path / "factor.txt"]
    assert flow.items([1, 2, 3, 4], 2).reduce(scaled_sum, files=files, **on) == 40
    assert files[0].read_text() == "10"


def noting_calls(path):
    def note(item):
        with open(path, "a") as file:
            file.write(".")
        return item

    return note


def test_a_dataset_that_is_used_twice_is_computed_once(on, tmp_path):
    trees = flow.items(iter(TREES)).map(noting_calls(tmp_path / "calls"))
    assert trees.join(trees).count(**on) == 6
    assert (tmp_path / "calls").read_text() == "...."


def test_a_cache_serves_later_runs_whatever_their_partitions(on, tmp_path):
    sums = flow.items(TREES).map(noting_calls(tmp_path / "calls")).reduce_by_key(add).cache()
    assert sums.count(reduces=3, **on) == 3
    joined = flow.items(HEIGHTS).join(sums).collect(reduces=2, **on)
    assert Counter(joined) == Counter(
        [("elm", ("tall", 4)), ("elm", ("wide", 4)), ("oak", (None, 2))]
    )
    assert (tmp_path / "calls").read_text() == "...."


def test_caches_with_different_partitions_can_be_joined():
    pairs = flow.items([(n, n) for n in range(50)])
    left, right = pairs.reduce_by_key(add).cache(), pairs.reduce_by_key(add).cache()
    assert (left.count(reduces=3, workers=0), right.count(reduces=4, workers=0)) == (50, 50)
    assert sorted(left.join(right).collect(workers=0)) == [(n, (n, n)) for n in range(50)]


def test_a_cache_lasts_only_while_something_needs_it(tmp_path):
    numbers = flow.items(range(4))
    for _ in range(3):
        numbers = numbers.map(lambda n: n + 1).cache()
        numbers.count(workers=0, temp_dir=tmp_path)
    gc.collect()
    assert len(os.listdir(tmp_path)) == 1
    assert numbers.collect(workers=0) == [3, 4, 5, 6]
    del numbers
    gc.collect()
    assert os.listdir(tmp_path) == []


def test_steps_see_one_item_at_a_time():
    runs = flow.items([*"aabccc"], 1).map_partitions(groupby).filter(lambda run: run[0] != "b")
    assert runs.map(lambda run: "".join(run[1])).collect(workers=0) == ["aa", "ccc"]


def test_an_object_that_two_steps_use_is_one_object(on):
    missing = object()
    ages = flow.items(["ann", "bob"]).map(lambda name: {"ann": 34}.get(name, missing))
    assert ages.filter(lambda age: age is not missing).collect(**on) == [34]


def test_steps_may_share_large_variables_and_functions(on):
    names = [str(n) for n in range(50_000)]  # more than one frame of a pickle
    step = lambda n: int(names[n + 1])  # noqa: E731
    numbers = flow.items([0, 7]).map(step).filter(lambda n: names[n] != "1").map(step)
    assert numbers.collect(**on) == [9]


def test_a_function_may_have_a_cache(on):
    @lru_cache(maxsize=50)
    def fibonacci(n):
        return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)

    assert flow.items([10, 80]).map(fibonacci).collect(**on) == [55, 23416728348467685]


SCALE = 1


class Length:
    def scaled(self):
        return SCALE


def test_a_class_whose_instances_came_back_still_sees_its_scripts_variables(on, monkeypatch):
    [length] = flow.items([0]).map(lambda _: Length()).collect(**on)
    monkeypatch.setitem(globals(), "SCALE", 10)
    assert length.scaled() == 10
    assert flow.items([length]).map(lambda each: each.scaled()).collect(**on) == [10]


def test_a_class_defined_in_a_function_still_sees_that_functions_variables(on):
    scale = 1

    class Width:
        def scaled(self):
            return scale

    [width] = flow.items([0]).map(lambda _: Width()).collect(**on)
    scale = 10
    assert width.scaled() == 10
    assert flow.items([width]).map(lambda each: each.scaled()).collect(**on) == [10]


def test_cached_items_see_their_class_as_it_is_when_a_run_starts(on, monkeypatch):
    monkeypatch.setattr(Length, "unit", "m", raising=False)
    lengths = flow.items([0, 1]).map(lambda _: Length()).cache()
    assert lengths.map(lambda each: each.scaled()).collect(**on) == [1, 1]
    monkeypatch.setitem(globals(), "SCALE", 10)
    Length.unit = "km"
    assert lengths.map(lambda each: each.scaled()).collect(**on) == [10, 10]
    assert lengths.repartition(1).map(lambda _: Length.unit).collect(**on) == ["km", "km"]


def test_one_run_after_another_reuses_the_workers():
    pids = flow.items(range(8)).map(lambda _: os.getpid())
    pids.count(workers=2)  # A worker that is slow to start could be replaced by a backup.
    seen = {pid for _ in range(4) for pid in pids.collect(workers=2)}
    assert len(seen) == 2
    assert os.getpid() not in seen


def test_a_flow_may_be_thousands_of_steps_deep():
    numbers = flow.items([0], 1)
    for _ in range(2000):
        numbers = numbers.map(lambda n: n + 1)
    assert numbers.collect(workers=1) == [2000]


def test_a_loop_may_join_hundreds_of_times():
    totals, ones = flow.items([("elm", 0)]), flow.items([("elm", 1)]).reduce_by_key(add)
    for _ in range(500):
        totals = totals.join(ones).map_values(sum)
    assert totals.collect(workers=1) == [("elm", 500)]


def test_starmap_and_count_by_value(on):
    powers = flow.items([(2, 2), [4, 1], (2, 3), (4.0, 1)]).starmap(pow)
    assert sorted(powers.count_by_value().collect(**on)) == [(4, 3), (8, 1)]


def test_a_sample_follows_its_seed_and_partitions_alone(on):
    numbers = flow.items(range(4000), 4)
    picked = numbers.sample(0.25, seed=7).collect(**on)
    assert 900 < len(picked) < 1100
    assert picked == sorted(set(picked))
    assert len({n % 1000 for n in picked}) > 500  # Each partition has its own luck.
    assert flow.items([-1]).union(numbers.sample(0.25, seed=7)).collect(workers=0) == [-1, *picked]
    assert numbers.sample(0.25, seed=8).collect(workers=0) != picked
    assert [numbers.sample(fraction).count(workers=0) for fraction in (0, 1)] == [0, 4000]


def test_values_of_every_kind_come_through_a_shuffle_as_they_were():
    values = [None, True, 0, -1, 2**31 - 1, 2**31, -(2**31) - 1, 2**63 - 1, 2**63, -(2**63) - 1]
    values += [-0.0, float("nan"), "", "é", "ель", "\udcff", "a" * 255, "a" * 256]
    values += [b"x", [1], [], ()]
    values += [(1, ("a", [2], (((((3.5,),),),),)), True), (0,) * 255, (0,) * 256, {"a": None}]
    pairs = flow.items([(n % 3, value) for n, value in enumerate(values)], 1)
    groups = pairs.group_by_key().sort(lambda pair: pair[0]).collect(workers=0, reduces=2)
    assert repr(groups) == repr([(n, values[n::3]) for n in range(3)])
    joined = flow.items([(n, n) for n in range(40)] * 40, 1).join(flow.items([*enumerate(values)]))
    found = {key: value for key, (_, value) in joined.collect(workers=0)}
    assert repr([found[n] for n in range(len(values))]) == repr(values)
