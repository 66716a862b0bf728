"""A read goes on through failures that pass."""

import os
import threading
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from servers import HOST, Hdfs

TEXT, COUNTS = b"elm oak elm\n" * 200_000, b"400000\telm\n200000\toak\n"


def test_hdfs_is_read_with_one_of_two_datanodes_killed(tmp_path, run):
    """The NameNode goes on sending half of the readers to the dead one."""
    with Hdfs(tmp_path, data_nodes=2) as hdfs:
        url = hdfs.put("a.txt", TEXT)
        hdfs.data_nodes[0].kill()
        hdfs.data_nodes[0].wait()
        assert run("count", url, "--workers=2", "--chunk-size=600K").output() == COUNTS


class Unreliable(BaseHTTPRequestHandler):
    """Stands before an S3 server, and spoils reads by the server's list of `faults`."""

    def do_GET(self):
        upstream = HTTPConnection(self.server.upstream)
        upstream.request(self.command, self.path, headers=dict(self.headers))
        answer = upstream.getresponse()
        body = answer.read()
        upstream.close()
        is_read = "Range" in self.headers and self.server.faults
        fault = self.server.faults.pop(0) if is_read else None
        if isinstance(fault, int):
            self.send_error(fault)
        elif fault != "hang up":
            self.send_response_only(answer.status)
            for header in answer.getheaders():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body[: len(body) // 2] if fault == "cut short" else body)

    do_HEAD = do_GET

    def log_message(self, *details):
        pass


@pytest.fixture
def proxy(s3):
    with ThreadingHTTPServer((HOST, 0), Unreliable) as server:
        server.upstream = s3.endpoint.removeprefix("http://")
        endpoint = f"http://{HOST}:{server.server_port}"
        endpoints = {"AWS_ENDPOINT_URL": endpoint, "FSSPEC_S3_ENDPOINT_URL": endpoint}
        server.environment = os.environ | s3.environment | endpoints
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        yield server
        server.shutdown()


def test_s3_is_read_though_requests_fail(s3, proxy, run):
    """Three refusals in a row are more than the client library would bear."""
    proxy.faults = [503, 500, 503, None, "cut short", None, "hang up", None, "cut short"]
    url = s3.put("retries/a.txt", TEXT)
    assert run("count", url, "--chunk-size=600K", env=proxy.environment).output() == COUNTS
    assert not proxy.faults


def test_a_refusal_that_will_not_pass_is_not_tried_again(s3, proxy, run):
    proxy.faults = [403, None]
    url = s3.put("retries/a.txt", "elm")
    assert run("count", url, env=proxy.environment).failure() == f"{url}: Forbidden"
    assert proxy.faults == [None]
