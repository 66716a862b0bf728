"""Counts of files on a real HDFS and on moto's S3."""

import gzip
import io
import os
import sys
from random import Random

import oracle
import pytest
import samples
from servers import HOST, S3_ENVIRONMENT, DaskCluster, free_ports

import fastwc
from fastwc.inputs.discover.names import resolve
from fastwc.inputs.storage.locations import open_file

TEXT = samples.BOM + samples.zipf_text(Random(0), 3000) + "café\u3000山\r\n".encode() * 200


class Folder:
    """A test's own folder on a server."""

    def __init__(self, server, name):
        self.server, self._name = server, name
        self.url = f"{server.url}/{name}"

    def put(self, name, data):
        return self.server.put(f"{self._name}/{name}", data)


@pytest.fixture(params=["hdfs", "s3"])
def folder(request, tmp_path):
    return Folder(request.getfixturevalue(request.param), tmp_path.name)


def test_ranges_of_a_file_add_up_to_its_count(folder):
    counts = fastwc.count(folder.put("a.txt", TEXT), chunk_size=len(TEXT) // 7)
    assert counts.most_common() == oracle.count(TEXT)
    assert counts.stats()["bytes"] == len(TEXT)


def test_workers_read_a_file_of_several_blocks(folder, run):
    url = folder.put("a.txt", b"elm oak elm\nash elm oak " * 250_000)
    ending = run("top2", url, "--workers", 2, "--chunk-size", "5M")
    assert ending.output() == b"750000\telm\n500000\toak\n"


def test_folders_and_globs_mean_what_they_do_on_a_disk(folder, write, tmp_path):
    names = ["a.txt", "b.log", "[b].log", ".hidden.txt", "_SUCCESS", "x/c.txt", "x/y/d.txt"]
    for name in [*names, "x-1/e.txt", "x/.git/f.txt"]:
        folder.put(name, name)
        write(name, f"local/{name}")
    patterns = ["", "x", "x/", "*.txt", "?.log", "[ab].*", "[b].log", ".*", "*/*.txt", "x*"]
    for pattern in [*patterns, "**", "**/*.txt", "x/**/d.txt", "x/.git"]:
        here = [s.name.partition("local/")[2] for s in resolve(f"{tmp_path}/local/{pattern}")]
        there = [s.name.removeprefix(f"{folder.url}/") for s in resolve(f"{folder.url}/{pattern}")]
        assert there == here, pattern


def test_a_folder_may_hold_empty_compressed_and_oddly_named_files(folder):
    files = {"empty": b"", "log.1": gzip.compress(b"elm oak"), "my file é#1?.txt": b"elm"}
    for name, data in files.items():
        folder.put(name, data)
    assert fastwc.count(folder.url).most_common() == [("elm", 2), ("oak", 1)]


def test_parquet_is_read_by_column(folder):
    import pyarrow
    import pyarrow.parquet

    table, file = pyarrow.table({"text": ["elm oak", "elm"] * 50}), io.BytesIO()
    pyarrow.parquet.write_table(table, file, row_group_size=10)
    counts = fastwc.count(folder.put("a.parquet", file.getvalue()), column="text", chunk_size=2000)
    assert counts.most_common() == [("elm", 100), ("oak", 50)]


def test_a_file_of_a_delta_table_is_refused(folder, tmp_path):
    fastwc.count_texts(["elm"]).save(tmp_path / "p.parquet")
    folder.put("t/_delta_log/0.json", "{}")
    url = folder.put("t/day=1/p.parquet", (tmp_path / "p.parquet").read_bytes())
    with pytest.raises(fastwc.FastwcError, match="belongs to a Delta table"):
        fastwc.count(url, field="token")


@pytest.mark.parametrize("name", ["c.arrow", "c.parquet"])
def test_saved_counts_load_from_a_url(folder, tmp_path, name):
    fastwc.count_texts(["elm oak elm"]).save(tmp_path / name)
    url = folder.put(name, (tmp_path / name).read_bytes())
    assert fastwc.load(url).most_common() == [("elm", 2), ("oak", 1)]


@pytest.mark.parametrize("name", ["b.txt", "*.log", "none/*"])
def test_a_name_that_matches_nothing_is_missing(folder, name):
    folder.put("a.txt", "elm")
    with pytest.raises(FileNotFoundError) as caught:
        fastwc.count(f"{folder.url}/{name}")
    assert str(caught.value) == f"{folder.url}/{name}: No such file or directory"


def test_a_file_replaced_during_the_job_is_an_error(folder):
    [source] = resolve(folder.put("a.txt", "elm oak"))
    with pytest.raises(fastwc.FastwcError, match="changed or replaced"), open_file(source) as file:
        folder.put("a.txt", "elm ash")
        file.read(0, 7)


def test_a_checkpoint_is_reused_until_the_file_is_replaced(folder, tmp_path, told):
    url = folder.put("a.txt", "elm " * 200 + "oak")
    for _ in range(2):
        assert fastwc.count(url, checkpoint=tmp_path)["oak"] == 1
    assert "map: 1 task, 1 reused" in told()
    folder.put("a.txt", "elm " * 200 + "ash")
    assert fastwc.count(url, checkpoint=tmp_path).most_common() == [("elm", 200), ("ash", 1)]


def test_a_cluster_reads_hdfs(hdfs, dask_cluster):
    url = hdfs.put("cluster/a.txt", TEXT)
    counts = fastwc.count(url, cluster=dask_cluster.address, chunk_size=len(TEXT) // 4)
    assert counts.most_common() == oracle.count(TEXT)


def test_a_cluster_reads_s3_with_its_workers_own_settings(s3, tmp_path):
    with DaskCluster(tmp_path, workers=1, environment=s3.environment) as cluster:
        ranking = fastwc.top(s3.put("cluster/a.txt", TEXT), cluster=cluster.address)
    assert list(ranking) == oracle.count(TEXT, k=10)


def test_a_file_that_grows_on_hdfs_is_read_as_it_was(hdfs):
    [source] = resolve(hdfs.put("grows.txt", "elm "))
    hdfs.append("grows.txt", "oak")
    with open_file(source) as file:
        assert list(file.pieces(0, source.size)) == [b"elm "]


def test_a_datanodes_error_is_never_counted_as_text(hdfs):
    """This DataNode fails on a name with a percent sign, after the NameNode has accepted it."""
    hdfs.put("percent/a.txt", "elm " * 20)
    hdfs.rename("percent/a.txt", "percent/a%b")
    with pytest.raises(fastwc.FastwcError, match=r"percent/a%b: .*Illegal hex|escape"):
        fastwc.count(f"{hdfs.url}/percent")


def test_a_folder_that_cannot_be_listed_is_never_left_out(hdfs):
    hdfs.put("mixed/open.txt", "elm")
    hdfs.put("mixed/private/a.txt", "oak")
    hdfs.chmod("mixed/private", "700")
    for name in ("mixed", "mixed/**/*.txt"):
        with pytest.raises(fastwc.FastwcError, match=r"Permission denied.*private"):
            fastwc.count(f"{hdfs.url}/{name}")
    as_owner = hdfs.url.replace("://", f"://{hdfs.USER}@")
    assert fastwc.count(f"{as_owner}/mixed").most_common() == [("elm", 1), ("oak", 1)]


def test_folder_markers_and_doubled_slashes_on_s3_lose_nothing(s3):
    for key, data in {"odd/": "", "odd/x/": "", "odd/x": "elm", "odd/x//y": "oak"}.items():
        s3.put(key, data)
    assert fastwc.count(f"{s3.url}/odd/").most_common() == [("elm", 1), ("oak", 1)]


def test_an_empty_key_of_a_folders_name_does_not_hide_it(s3):
    s3.put("hive/out", "")
    s3.put("hive/out/part-0", "elm")
    assert fastwc.count(f"{s3.url}/hive/out/") == fastwc.count(f"{s3.url}/hive/out") == {"elm": 1}


def test_a_missing_bucket_is_missing(s3):
    with pytest.raises(FileNotFoundError, match="s3://no-bucket/logs: No such file"):
        fastwc.count("s3://no-bucket/logs")


def test_an_hdfs_that_is_down_is_one_line_without_the_password(run):
    place = f"{HOST}:{free_ports(1)[0]}/logs"
    message = run("top10", f"webhdfs://ann:secret@{place}").failure()
    assert message == f"webhdfs://ann:***@{place}: the server does not answer: Connection refused"


def test_an_s3_that_is_down_is_one_line(run):
    endpoint = f"http://{HOST}:{free_ports(1)[0]}"
    nowhere = {"AWS_ENDPOINT_URL": endpoint, "FSSPEC_S3_ENDPOINT_URL": endpoint}
    message = run("top10", "s3://bucket/logs", env=os.environ | S3_ENVIRONMENT | nowhere).failure()
    assert message == "s3://bucket/logs: the server does not answer: Connection refused"


def test_hdfs_without_its_library_points_to_webhdfs(run):
    assert "webhdfs://" in run("top10", f"hdfs://{HOST}:{free_ports(1)[0]}/logs").failure()


@pytest.mark.parametrize("url", [f"https://{HOST}/a.txt", "webhdfs:///logs", "s3://"])
def test_other_urls_are_refused(url):
    with pytest.raises(fastwc.FastwcError, match="a URL must start with webhdfs://HOST:PORT"):
        fastwc.count(url)


def test_a_missing_package_names_its_extra(run):
    program = "import sys, fastwc.cli; sys.modules['fsspec'] = None; sys.exit(fastwc.cli.main())"
    ending = run("top10", f"webhdfs://{HOST}:1/logs", command=[sys.executable, "-c", program])
    assert "the 'remote' extra" in ending.failure()


def test_a_folder_of_records_gives_each_row_once(folder):
    text = b"id,tree\n" + b'"1\n2,ash",elm\n' * 50
    for name in ("out/a.csv", "out/_temporary/0/a.csv", "out/_SUCCESS", "out/README.md"):
        folder.put(name, text)
    with pytest.warns(fastwc.FastwcWarning, match="README.md: not records"):
        assert fastwc.count(f"{folder.url}/out", field="tree", chunk_size=300) == {"elm": 50}
