"""`flow.mongodb`, against a real server."""

import time
import traceback
from datetime import datetime

import pytest
from servers import HOST, Mongo, free_ports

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


@pytest.fixture
def collection(mongodb_uri, request):
    with pymongo.MongoClient(mongodb_uri) as client:
        yield client["flows"][request.node.name]


def numbers_in(uri, collection, **options):
    documents = flow.mongodb(uri, "flows", collection.name, **options)
    return sorted(each["n"] for each in documents.collect(workers=0))


@pytest.mark.parametrize("partitions", [1, 2, 3, 6])
def test_the_least_and_the_greatest_id_are_read_once(mongodb_uri, collection, partitions):
    from bson import MaxKey, MinKey

    ids = [MinKey(), None, 1, 2, "a", MaxKey()]
    collection.insert_many({"_id": each, "n": n} for n, each in enumerate(ids))
    assert numbers_in(mongodb_uri, collection, partitions=partitions) == [0, 1, 2, 3, 4, 5]
    some = {"n": {"$lt": 5}}
    assert numbers_in(mongodb_uri, collection, query=some, partitions=partitions) == [0, 1, 2, 3, 4]


def test_a_clustered_collection_is_read_in_ranges(mongodb_uri, collection):
    clustered = {"key": {"_id": 1}, "unique": True}
    collection.database.create_collection(collection.name, clusteredIndex=clustered)
    collection.insert_many({"_id": n, "n": n} for n in range(20))
    assert numbers_in(mongodb_uri, collection, partitions=4) == list(range(20))


def test_queries_that_need_their_own_index_need_no_option(mongodb_uri, collection):
    collection.insert_many({"n": n, "name": ["elm", "oak"][n % 2], "at": [n, 0]} for n in range(8))
    collection.create_index([("name", "text")])
    collection.create_index([("at", "2d")])
    for query, expected in [
        ({"$and": [{"$text": {"$search": "oak"}}]}, [1, 3, 5, 7]),
        ({"at": {"$near": [0, 0], "$maxDistance": 2.5}}, [0, 1, 2]),
    ]:
        assert numbers_in(mongodb_uri, collection, query=query) == expected


def test_a_date_that_python_cannot_hold_is_kept_as_milliseconds(mongodb_uri, collection):
    from bson import DatetimeMS

    dates = [DatetimeMS(-62167219200000), datetime(2020, 1, 1)]
    collection.insert_many({"_id": each} for each in dates)
    documents = flow.mongodb(mongodb_uri, "flows", collection.name, partitions=2)
    assert [each["_id"] for each in documents.collect(workers=0)] == dates
    strict = f"{mongodb_uri}/?datetime_conversion=DATETIME"
    with pytest.raises(fastwc.errors.InputError, match="year"):
        flow.mongodb(strict, "flows", collection.name).count(workers=0)


def test_no_cursor_waits_on_the_server_for_a_slow_function(mongodb_uri, collection):
    collection.insert_many({"n": n} for n in range(300))  # The first batch has 101.
    name = collection.name

    def wait_until_no_cursor_is_open(document):
        with pymongo.MongoClient(mongodb_uri) as client:
            idle = [{"$currentOp": {"idleCursors": True}}, {"$match": {"ns": f"flows.{name}"}}]
            deadline = time.monotonic() + 20
            while list(client.admin.aggregate(idle)):
                assert time.monotonic() < deadline
        return True

    documents = flow.mongodb(mongodb_uri, "flows", name, partitions=1)
    slow = documents.filter(lambda each: each["n"] or wait_until_no_cursor_is_open(each))
    assert slow.count(workers=0) == 300
    assert len(documents.take(2, workers=0)) == 2


def test_a_user_who_may_only_find_can_read(tmp_path):
    server = Mongo(tmp_path)
    server.options = ["--auth"]
    with server:
        with pymongo.MongoClient(server.uri) as client:
            client.admin.command("createUser", "owner", pwd="oak", roles=["root"])
        with pymongo.MongoClient(server.uri, username="owner", password="oak") as client:
            client.flows.trees.insert_many({"n": n} for n in range(9))
            finding = {"resource": {"db": "flows", "collection": "trees"}, "actions": ["find"]}
            client.admin.command("createRole", "finder", privileges=[finding], roles=[])
            client.admin.command("createUser", "ann", pwd="elm", roles=["finder"])
        trees = flow.mongodb(server.uri.replace("//", "//ann:elm@"), "flows", "trees", partitions=3)
        assert trees.map_partitions(lambda each: [len(list(each))]).collect(workers=0) == [3, 3, 3]
