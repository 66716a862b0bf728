"""Real servers for tests, each on free ports of the loopback interface.

Dask comes with the `test` extra, and the others from `.ci/install-servers`. A fixture skips if its
server is not installed, or fails if FASTWC_REQUIRE_SERVERS is 1.
"""

import importlib.util
import json
import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.parse
import urllib.request
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path

import pytest

HOST = "127.0.0.1"
SERVERS = Path(os.environ.get("FASTWC_SERVERS") or Path.home() / ".cache/fastwc-servers").absolute()
START_SECONDS = 120
# A port that the system chose could go to any other socket before its server has started. So these
# lie below the system's range, and each process of a test run has its own.
PORTS_EACH = 100
FIRST_PORT = 10_000 + os.getpid() % 170 * PORTS_EACH
PORTS = cycle(range(FIRST_PORT, FIRST_PORT + PORTS_EACH))
# With these a client finds no real credentials, and asks no metadata service for any.
S3_ENVIRONMENT = {
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_ACCESS_KEY_ID": "testing",
    "AWS_SECRET_ACCESS_KEY": "testing",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
}
# A shared cluster is mostly idle, and would spend its time on watching itself.
IDLE_DASK = {
    "DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False",
    "DASK_DISTRIBUTED__ADMIN__TICK__INTERVAL": "500ms",
    "DASK_DISTRIBUTED__ADMIN__SYSTEM_MONITOR__INTERVAL": "10s",
    "DASK_DISTRIBUTED__ADMIN__SYSTEM_MONITOR__GIL__ENABLED": "False",
}


def need(found, what):
    if not found:
        required = os.environ.get("FASTWC_REQUIRE_SERVERS") == "1"
        (pytest.fail if required else pytest.skip)(f"{what} is not installed")
    return found


def installed(server):
    need((SERVERS / server / "installed").exists(), f"{server} (see .ci/install-servers)")
    return SERVERS / server


def free_ports(count):
    ports = [*islice(filter(is_free, islice(PORTS, PORTS_EACH)), count)]
    assert len(ports) == count, "too few ports are free"
    return ports


def is_free(port):
    with suppress(OSError), socket.create_server((HOST, port)):
        return True
    return False


def accepts(port):
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


def http(method, url, data=None):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(urllib.request.Request(url, data, method=method), timeout=60) as response:
        return response.read()


class Server:
    """Processes that log to one folder, and are killed together."""

    def __init__(self, folder):
        self.folder = folder
        self._processes = []

    def launch(self, *command, **options):
        with open(self.folder / "log", "ab") as log:
            process = subprocess.Popen(
                [str(word) for word in command],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                **{"cwd": self.folder, **options},
            )
        self._processes.append(process)
        return process

    def wait_until(self, ready, *processes):
        deadline = time.monotonic() + START_SECONDS
        while time.monotonic() < deadline and all(each.poll() is None for each in processes):
            with suppress(OSError):
                if ready():
                    return
            time.sleep(0.05)
        log = (self.folder / "log").read_text(errors="replace")
        pytest.fail(f"waited in vain for {type(self).__name__}:\n{log[-4000:]}")

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *details):
        import psutil

        for process in self._processes:
            if process.poll() is None:
                children = psutil.Process(process.pid).children(recursive=True)
                process.kill()
                for child in children:
                    with suppress(psutil.NoSuchProcess):
                        child.kill()
            process.wait()


class DaskCluster(Server):
    """A scheduler, and workers of one thread that each have a folder of their own.

    A test that harms workers starts its own: `with DaskCluster(tmp_path) as cluster`.
    """

    _LOOPBACK = ("--host", HOST, "--no-dashboard", "--dashboard-address", f"{HOST}:0")

    def __init__(self, folder, workers=2, environment=None):
        need(importlib.util.find_spec("distributed"), "distributed")
        super().__init__(folder)
        self.workers = []
        self._count = workers
        # Should a worker be asked for an s3:// URL unawares, it stays on this machine.
        nowhere = {"AWS_ENDPOINT_URL": f"http://{HOST}:{free_ports(1)[0]}"}
        self._environment = os.environ | S3_ENVIRONMENT | IDLE_DASK | nowhere | (environment or {})

    def start(self):
        [port] = free_ports(1)
        self.address = f"tcp://{HOST}:{port}"
        self.scheduler = self._dask("scheduler", "--port", port)
        self.add_workers(self._count)

    def add_workers(self, count, environment=None):
        """Start workers and wait for them."""
        logs = self.folder / "log"
        expected = logs.read_text().count("Registered to:") + count
        added = []
        for _ in range(count):
            home = self.folder / f"worker-{len(self._processes) - 1}"
            home.mkdir()
            options = [
                "--no-nanny",
                "--nthreads",
                1,
                "--memory-limit",
                0,
                "--local-directory",
                home,
            ]
            added.append(self._dask("worker", self.address, *options, cwd=home, extra=environment))
        self.workers += added
        self.wait_until(
            lambda: (
                "Scheduler at:" in (log := logs.read_text())
                and log.count("Registered to:") >= expected
            ),
            self.scheduler,
            *added,
        )

    def restore(self, count):
        """Be rid of dead and frozen workers, and start or kill others until there are `count`."""
        import psutil

        def is_well(worker):
            return worker.poll() is None and psutil.Process(worker.pid).status() != "stopped"

        kept = [worker for worker in self.workers if is_well(worker)][:count]
        for worker in set(self.workers) - set(kept):
            worker.kill()
            worker.wait()
        self.workers = kept
        self.add_workers(count - len(kept))

    def _dask(self, program, *arguments, extra=None, **options):
        command = [sys.executable, "-m", f"distributed.cli.dask_{program}", *arguments]
        environment = {**self._environment, **(extra or {})}
        return self.launch(*command, *self._LOOPBACK, env=environment, **options)


class Hdfs(Server):
    """A NameNode and DataNodes, each of which holds every block.

    Blocks are 1 MiB, so that a small file spans several.
    """

    USER = "tester"  # owns all files
    _JAVA = ("-Xmx256m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1")

    def __init__(self, folder, data_nodes=1):
        super().__init__(folder)
        self._count = data_nodes

    def start(self):
        java = need(shutil.which("java"), "Java")
        jars = installed("hdfs")
        web, rpc = free_ports(2)
        self.url = f"webhdfs://{HOST}:{web}"
        self._web = f"http://{HOST}:{web}"
        self._configure(
            {
                "fs.defaultFS": f"hdfs://{HOST}:{rpc}",
                "hadoop.tmp.dir": self.folder / "data",
                "dfs.blocksize": 1 << 20,
                "dfs.datanode.hostname": HOST,
                "dfs.datanode.address": f"{HOST}:0",
                "dfs.datanode.http.address": f"{HOST}:0",
                "dfs.datanode.ipc.address": f"{HOST}:0",
                "dfs.datanode.data.dir": self.folder / "node-${node}",  # Hadoop fills that in.
                "dfs.namenode.http-address": f"{HOST}:{web}",
                "dfs.namenode.safemode.extension": 0,
                "hadoop.user.group.static.mapping.overrides": f"dr.who=;{self.USER}=supergroup",
                "dfs.replication": self._count,
            }
        )
        command = [java, *self._JAVA, "-Djava.net.preferIPv4Stack=true"]
        command += ["-cp", f"{self.folder / 'conf'}:{jars}/*"]
        name_node = "org.apache.hadoop.hdfs.server.namenode.NameNode"
        self.launch(*command, name_node, "-format", "-force").wait()
        self.name_node = self.launch(*command, name_node)
        data_node = "org.apache.hadoop.hdfs.server.datanode.DataNode"
        self.data_nodes = [
            self.launch(*command, f"-Dnode={number}", data_node) for number in range(self._count)
        ]
        self.wait_until(self._is_ready, self.name_node, *self.data_nodes)

    def _configure(self, settings):
        conf = self.folder / "conf"
        for application in ("hdfs", "datanode", "static"):  # The jars lack their web pages.
            (conf / "webapps" / application).mkdir(parents=True)
        properties = "".join(
            f"<property><name>{name}</name><value>{value}</value></property>"
            for name, value in settings.items()
        )
        for name in ("core-site.xml", "hdfs-site.xml"):
            (conf / name).write_text(f"<configuration>{properties}</configuration>")
        (conf / "log4j.properties").write_text(
            "log4j.rootLogger=WARN,console\n"
            "log4j.appender.console=org.apache.log4j.ConsoleAppender\n"
            "log4j.appender.console.layout=org.apache.log4j.SimpleLayout\n"
        )

    def _is_ready(self):
        query = "Hadoop:service=NameNode,name=FSNamesystemState"
        beans = json.loads(http("GET", f"{self._web}/jmx?qry={query}"))["beans"]
        return any(bean["NumLiveDataNodes"] == self._count for bean in beans)

    def put(self, path, data):
        """Write a file, replacing any other, and return its URL."""
        self._send("PUT", path, "CREATE&overwrite=true", data)
        return f"{self.url}/{path.lstrip('/')}"

    def append(self, path, data):
        self._send("POST", path, "APPEND", data)

    def rename(self, path, new):
        http("PUT", self._request(path, f"RENAME&destination=/{urllib.parse.quote(new)}"))

    def chmod(self, path, mode):
        http("PUT", self._request(path, f"SETPERMISSION&permission={mode}"))

    def _send(self, method, path, operation, data):
        with pytest.raises(urllib.error.HTTPError, match="307") as redirect:
            http(method, self._request(path, operation))
        redirect.value.close()
        data = data.encode() if isinstance(data, str) else data
        http(method, redirect.value.headers["Location"], data)

    def _request(self, path, operation):
        quoted = urllib.parse.quote(path.lstrip("/"))
        return f"{self._web}/webhdfs/v1/{quoted}?user.name={self.USER}&op={operation}"


class Mongo(Server):
    options = ()

    def start(self):
        need(importlib.util.find_spec("pymongo"), "pymongo")
        program = installed("mongodb") / "bin/mongod"
        [port] = free_ports(1)
        self.uri = f"mongodb://{HOST}:{port}"
        options = ["--bind_ip", HOST, "--port", port, "--nounixsocket", *self.options]
        options += ["--dbpath", self.folder, "--wiredTigerCacheSizeGB", 0.25]
        self.wait_until(lambda: accepts(port), self.launch(program, *options))


class S3(Server):
    """moto's S3 server, with one bucket at `url`. Other processes need `environment`."""

    def start(self):
        program = installed("moto") / "bin/moto_server"
        [port] = free_ports(1)
        self.url = "s3://bucket"
        self.endpoint = f"http://{HOST}:{port}"
        self.environment = {
            **S3_ENVIRONMENT,
            "AWS_ENDPOINT_URL": self.endpoint,
            "FSSPEC_S3_ENDPOINT_URL": self.endpoint,
        }
        command = [program, "--host", HOST, "--port", port]
        self.process = self.launch(*command, env={**os.environ, **self.environment})
        self.wait_until(lambda: accepts(port), self.process)
        http("PUT", f"{self.endpoint}/bucket")

    def put(self, path, data):
        """Write an object, replacing any other, and return its URL."""
        import botocore.session

        client = botocore.session.Session().create_client("s3", endpoint_url=self.endpoint)
        client.put_object(Bucket="bucket", Key=path.lstrip("/"), Body=data)
        return f"{self.url}/{path.lstrip('/')}"


@pytest.fixture(scope="session")
def dask_cluster(tmp_path_factory):
    """Shared by all tests, so leave its workers unharmed. They have no S3 endpoint."""
    with DaskCluster(tmp_path_factory.mktemp("dask")) as cluster:
        yield cluster


@pytest.fixture(scope="session")
def expendable_cluster(tmp_path_factory):
    """For tests that harm workers. Each begins with `restore`."""
    with DaskCluster(tmp_path_factory.mktemp("dask")) as cluster:
        yield cluster


@pytest.fixture(scope="session")
def hdfs(tmp_path_factory):
    with Hdfs(tmp_path_factory.mktemp("hdfs")) as server:
        yield server


@pytest.fixture(scope="session")
def mongodb_uri(tmp_path_factory):
    with Mongo(tmp_path_factory.mktemp("mongodb")) as server:
        yield server.uri


@pytest.fixture(scope="session")
def s3(tmp_path_factory):
    import fsspec.config

    with S3(tmp_path_factory.mktemp("s3")) as server, pytest.MonkeyPatch.context() as patch:
        for name, value in server.environment.items():
            patch.setenv(name, value)
        # fsspec reads its variables only as it is imported.
        patch.setitem(fsspec.config.conf, "s3", {"endpoint_url": server.endpoint})
        yield server
