"""Count the fields of a passwd-style file: `python passwd_fields.py /etc/passwd`."""

import sys
from operator import add

from fastwc import flow

counts = (
    flow.text(sys.argv[1:])
    .filter(lambda line: not line.startswith("#"))
    .flat_map(lambda line: line.split(":"))
    .filter(bool)
    .map(lambda field: (field, 1))
    .reduce_by_key(add)
    .sort(key=lambda pair: (-pair[1], pair[0]))
)
for field, count in counts.iterate():
    print(count, field, sep="\t")
