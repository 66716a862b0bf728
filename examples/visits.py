"""Cut an access log into visits: `python visits.py LOG OUTPUT [--idle MINUTES]`.

A client's visit ends when it has been idle for longer than 30 minutes. Failed requests are left
out. OUTPUT becomes a folder of Parquet, with a row for each visit.
"""

import argparse
from dataclasses import dataclass
from datetime import datetime, timedelta

from fastwc import flow

parser = argparse.ArgumentParser()
parser.add_argument("log")
parser.add_argument("output")
parser.add_argument("--idle", type=float, default=30, metavar="MINUTES")
parser.add_argument("--cluster")
given = parser.parse_args()
idle = timedelta(minutes=given.idle)


@dataclass
class Visit:
    client: str
    entry: str
    start: datetime
    end: datetime
    requests: int = 0


def by_client(request):
    time = datetime.strptime(request["time"], "%d/%b/%Y:%H:%M:%S %z")
    return request["client"], (time, request["path"])


def visits_of(pair):
    client, requests = pair
    visits = []
    for time, path in sorted(requests, key=lambda request: request[0]):
        if not visits or time - visits[-1].end > idle:
            visits.append(Visit(client, path, time, time))
        visits[-1].end = time
        visits[-1].requests += 1
    return visits


requests = flow.records(given.log, ["client", "time", "path"], "access", where="status < 400")
visits = requests.map(by_client).group_by_key().flat_map(visits_of)
visits.save_parquet(given.output, cluster=given.cluster)
