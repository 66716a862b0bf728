"""The planner, which runs nothing, and its pictures."""

import subprocess
import sys
from operator import add
from xml.etree import ElementTree

import pytest

from fastwc import flow


def pairs():
    return flow.text("absent.txt").map(str.split)


def shuffles(dataset):
    return dataset.explain().count("  shuffle ")


def test_per_item_steps_fuse_and_pairs_combine_before_the_shuffle():
    counts = flow.text("logs/").flat_map(str.split).key_by(len).reduce_by_key(add).filter(all)
    assert counts.explain().splitlines() == [
        "stage 1",
        "  text(logs/)",
        "  flat_map(split)",
        "  key_by(len)",
        "  reduce_by_key(add) within each task",
        "  shuffle by key",
        "stage 2",
        "  from stage 1",
        "  reduce_by_key(add)",
        "  filter(all)",
    ]


@pytest.mark.parametrize(
    ("then", "more"),
    [
        (lambda sums: sums.group_by_key(), 0),
        (lambda sums: sums.filter(all).map_values(abs).cache().reduce_by_key(add), 0),
        (lambda sums: sums.join(sums).reduce_by_key(add), 0),
        (lambda sums: sums.join(pairs()), 1),
        (lambda sums: pairs().cogroup(sums), 1),
        (lambda sums: sums.map(tuple).group_by_key(), 1),
        (lambda sums: sums.map_partitions(list).group_by_key(), 1),
        (lambda sums: sums.union(sums).group_by_key(), 1),
    ],
)
def test_pairs_are_shuffled_again_only_if_they_may_have_moved(then, more):
    assert shuffles(then(pairs().reduce_by_key(add))) == 1 + more


def test_a_filled_cache_replaces_its_past():
    sums = flow.items([(1, 2)]).reduce_by_key(add).cache()
    sums.count(workers=0)
    assert sums.group_by_key().explain() == "stage 1\n  from the cache\n  group_by_key"


def test_dot_has_a_node_for_each_stage_and_keeps_names_as_text():
    dot = flow.text('a"];\\b').join(pairs()).to_dot()
    assert r'1 [label="stage 1\ltext(a\"];\\b)\lshuffle by key\l"];' in dot
    assert [line.strip() for line in dot.splitlines() if "->" in line] == ["1 -> 3;", "2 -> 3;"]


def test_the_picture_is_svg_whose_boxes_do_not_overlap_and_whose_names_stay_text():
    dataset = flow.text("<script>&\x1b").join(pairs().reduce_by_key(add).sort())
    svg = ElementTree.fromstring(dataset._repr_svg_())
    texts = [text.text.replace("\xa0", " ").strip() for text in svg.findall("{*}text")]
    assert texts == [line.strip() for line in dataset.explain().splitlines()]
    assert r"text(<script>&\x1b)" in texts
    boxes = [
        [float(rect.get(name)) for name in ("x", "y", "width", "height")]
        for rect in svg.findall("{*}rect")
    ]
    assert len(boxes) == len(svg.findall("{*}path")) + 1 == 6
    for n, (x, y, width, height) in enumerate(boxes):
        assert x + width <= float(svg.get("width"))
        assert y + height <= float(svg.get("height"))
        for x2, y2, width2, height2 in boxes[:n]:
            assert x > x2 + width2 or x2 > x + width or y > y2 + height2 or y2 > y + height


def test_plans_show_no_password():
    users = flow.mongodb("mongodb://ann:secret@127.0.0.1:1", "example", "users")
    plan = users.union(flow.text("webhdfs://ann:secret@127.0.0.1:1/logs?token=secret")).explain()
    assert "mongodb(example.users)" in plan
    assert "secret" not in plan


def test_flows_import_nothing_heavy():
    script = "import sys, fastwc; fastwc.flow.items([1]).count(workers=0); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numpy", "pyarrow", "distributed", "pymongo"} & set(modules)
