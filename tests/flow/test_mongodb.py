"""`flow.mongodb`, against a real server."""

import traceback
from datetime import datetime

import pytest
from servers import HOST, free_ports

import fastwc
from fastwc import flow

pymongo = pytest.importorskip("pymongo")


@pytest.fixture(scope="module")
def database(mongodb_uri):
    from bson import ObjectId

    ids = [*range(40), *"aBcDeFgHiJ", None, 2.5, {"b": 1, "a": 2}, datetime(2020, 1, 1), b"x"]
    ids += [ObjectId() for _ in range(25)]
    with pymongo.MongoClient(mongodb_uri) as client:
        database = client["flows"]
        database.create_collection("empty")
        database.create_collection("collated", collation={"locale": "en", "strength": 2})
        for name in ("mixed", "collated"):
            database[name].insert_many({"_id": each, "n": n} for n, each in enumerate(ids))
        database.create_collection("view", viewOn="mixed", pipeline=[])
        yield lambda name, **options: flow.mongodb(mongodb_uri, "flows", name, **options)


def test_every_document_is_read_once_whatever_the_type_of_its_id(on, database):
    numbers = database("mixed", partitions=5).map_partitions(lambda d: [[each["n"] for each in d]])
    partitions = numbers.collect(**on)
    assert [len(partition) for partition in partitions] == [16] * 5
    assert sorted(n for partition in partitions for n in partition) == list(range(80))


@pytest.mark.parametrize("name", ["mixed", "collated", "view"])
def test_a_query_selects_documents(database, name):
    chosen = database(name, query={"n": {"$gte": 35, "$lt": 55}}, partitions=9)
    assert sorted(each["n"] for each in chosen.collect(workers=0)) == list(range(35, 55))


def test_an_empty_collection_is_empty_but_a_missing_one_is_an_error(database):
    assert database("empty").collect(workers=0) == []
    with pytest.raises(FileNotFoundError, match=r"flows\.mxed\): no such collection"):
        database("mxed").collect(workers=0)


def test_a_wrong_query_is_the_servers_message(database):
    with pytest.raises(fastwc.FastwcError, match=r"unknown operator: \$near_enough"):
        database("mixed", query={"n": {"$near_enough": 1}}).collect(workers=0)


@pytest.mark.parametrize(
    ("password", "message"), [("hunter2", "Connection refused"), ("hunter2@x", "URI is not valid")]
)
def test_a_server_that_is_down_or_a_bad_uri_is_one_line_without_the_password(password, message):
    uri = f"mongodb://ann:{password}@{HOST}:{free_ports(1)[0]}/?serverSelectionTimeoutMS=200"
    with pytest.raises(fastwc.FastwcError, match=message) as caught:
        flow.mongodb(uri, "example", "users").count(workers=0)
    assert "\n" not in str(caught.value)
    assert "hunter2" not in "".join(traceback.format_exception(caught.value))
