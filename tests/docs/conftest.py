"""The files that the manual's examples name."""

import gzip
import json
import os
import sysconfig

import pytest

import fastwc

PROSE = (
    "The old elm stood by the river, and the oak stood behind the old elm.\n"
    "Nobody remembers who planted the alders; they won’t stop growing.\n"
    "THE END\n"
) * 6
NEWS = "The council voted to fell the old elm, said the council.\n" * 12
ACCESS = "".join(
    f'10.0.0.{n % 7} - - [01/May/2024:10:00:{n:02} +0000] "GET /page/{n % 3} HTTP/1.1" '
    f'{404 if n % 4 else 200} 512 "-" "Browser {n % 2} (Linux)"\n'
    for n in range(40)
)
AUTH = "".join(
    f"May  1 10:00:{n:02} host sshd[{n}]: Failed password for user{n % 3} from 10.0.0.{n}\n"
    for n in range(20)
)
RECORDS = "".join(
    json.dumps(
        {
            "id": n,
            "text": line,
            "source": "web" if n % 2 else "books",
            "user": {"name": f"Reader {n % 4}"},
        }
    )
    + "\n"
    for n, line in enumerate(PROSE.splitlines())
)
EVENTS = "".join(
    json.dumps({"time": f"2024-05-01T{n % 3:02}:00Z", "client": n % 5, "req": {"status": status}})
    + "\n"
    for n, status in enumerate([200, 404, 200, 500] * 5)
)
FILES = {
    "events.jsonl": EVENTS,
    "app.log": 'level=info msg=ready\nlevel=warn msg="disk full"\n' * 3,
    **dict.fromkeys(["big.txt", "a.txt", "books/one.txt", "corpus/a.txt", "novels/a.txt"], PROSE),
    **dict.fromkeys(["b.txt", "books/more/two.txt", "corpus/b.txt"], NEWS),
    **dict.fromkeys(["access.log", "logs/access.log", "yesterday.log"], ACCESS),
    "access.log.1": gzip.compress(ACCESS.encode()),
    "auth.log": AUTH,
    "today.log": ACCESS + AUTH,
    "old.txt": "café crème café\n".encode("cp1252"),
    "shards/0.jsonl": RECORDS,
    "shards/1.jsonl.gz": gzip.compress(RECORDS.encode()),
    "trees.csv": 'id,name\n1,"elm, wych"\n2,oak\n3,"elm, wych"\n',
}


@pytest.fixture
def samples(tmp_path, write, monkeypatch):
    """Work in a folder that has them, with this environment's `fastwc` first on the path."""
    for name, content in FILES.items():
        write(content, name)
    for name in ("news.arrow", "today.arrow", "total.arrow"):
        fastwc.count_texts([NEWS]).save(tmp_path / name)
    fastwc.count_texts([NEWS * 2], ngram=2).save(tmp_path / "pairs.arrow")
    fastwc.count_texts([PROSE], tokens="cl100k").save(tmp_path / "pretokens.arrow")
    fastwc.count_texts([PROSE * 2], tokens="gpt2").save(tmp_path / "pretokens.arrow")
    (tmp_path / "scratch").mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"])
