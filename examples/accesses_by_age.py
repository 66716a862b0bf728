"""Join access logs with users in MongoDB, and count the accesses of each age group.

    python accesses_by_age.py webhdfs://host:9870/logs/ mongodb://host [--cluster tcp://host:8786]

A log line is `time,user id,path`. A document in `example.users` has an `id` and an `age`.
"""

import argparse
from operator import add

from fastwc import flow

parser = argparse.ArgumentParser()
parser.add_argument("logs")
parser.add_argument("mongodb")
parser.add_argument("--cluster")
given = parser.parse_args()

hits = flow.text(given.logs).map(lambda line: (int(line.split(",")[1]), 1)).reduce_by_key(add)
users = flow.mongodb(given.mongodb, "example", "users")
decades = users.map(lambda user: (user["id"], user["age"] // 10 * 10))
by_decade = decades.join(hits).map(lambda pair: pair[1]).reduce_by_key(add)

for decade, accesses in sorted(by_decade.collect(cluster=given.cluster)):
    print(f"{decade}-{decade + 9}", accesses, sep="\t")
