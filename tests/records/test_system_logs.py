import gzip
import json
from collections import Counter
from random import Random

import pytest
from routes import both_paths, ignoring_warnings, on_routes

import fastwc

COLUMNS = ("time", "host", "program", "pid", "message")
CLASSIC, ISO = "Mar  4 10:00:00", "2026-03-04T10:00:00.123456+01:00"
AUTH = f"{CLASSIC} gate sshd[811]: Bye\n{CLASSIC} gate cron[7]: a=1 b=2 c=3\n"


@both_paths
@pytest.mark.parametrize(
    ("line", "values"),
    [
        (f"{CLASSIC} gate sshd[811]: a: b ", (CLASSIC, "gate", "sshd", "811", "a: b ")),
        (f"{ISO} ::1 postfix/smtpd[9]:", (ISO, "::1", "postfix/smtpd", "9", "")),
        (f"<4>{CLASSIC} gate kernel: [ 1.5] up", (CLASSIC, "gate", "kernel", None, "[ 1.5] up")),
        (f"{CLASSIC} gate message repeated", (CLASSIC, "gate", None, None, "message repeated")),
        (f"{CLASSIC} su[3]: no host", (CLASSIC, None, "su", "3", "no host")),
        (f'<34>1 {ISO} gate su 7 ID4 [a b="\\"]"][c] \ufeffé', (ISO, "gate", "su", "7", "é")),
        ("<34>1 - - - - - -", (None,) * 5),
    ],
)
@ignoring_warnings
def test_the_columns_of_syslog(write, kernel, line, values):
    path = write(f"-- Boot 5f2c --\n{line}\n\n")
    summary = fastwc.count(path, records="syslog", tokens="lines", by=COLUMNS, kernel=kernel)
    assert summary == [(*values, line, 1)]


@both_paths
def test_syslog_is_known_by_its_content(write, kernel):
    path = write(AUTH * 2)
    assert fastwc.count(path, field="program", kernel=kernel) == {"sshd": 2, "cron": 2}
    assert fastwc.count(path, column="message", where="pid > 9", kernel=kernel) == {"Bye": 2}
    with pytest.raises(fastwc.FastwcError, match="each has time, host, program, pid, message"):
        fastwc.count(path, field="user", kernel=kernel)


@pytest.mark.parametrize("message", ["a=1 b=2 c=3 d=4 e=5", '{"a": 1}'])
def test_other_names_are_keys_in_the_messages(write, message):
    path = write(f"{CLASSIC} gate app[7]: {message}\n" * 2)
    assert fastwc.count(path, field="a") == {"1": 2}
    assert fastwc.count(path, field="message") == {message: 2}


def test_not_every_log_with_times_is_syslog(write):
    with pytest.raises(fastwc.FastwcError, match="name its format"):
        fastwc.count(write(f"{ISO} INFO server: started\n" * 3), field="host")


@both_paths
@on_routes("direct", "inline")
@pytest.mark.parametrize(("end", "pack"), [("\n", bytes), ("\r\n", bytes), ("\n", gzip.compress)])
def test_the_indented_lines_of_a_journal_are_part_of_their_message(write, kernel, route, end, pack):
    messages = [f"boom {n}" + "\n\nat elm" * (n % 7) for n in range(60)]
    records = (f"{CLASSIC} gate app[7]: {text}".replace("\n", end + " " * 28) for text in messages)
    path = write(pack("".join(record + end for record in records).encode()))
    assert fastwc.count(path, field="message", kernel=kernel, **route) == Counter(messages)


def test_the_lines_of_a_long_message_are_not_taken_apart(write):
    path = write(f"{AUTH}    at elm\n")
    with pytest.raises(fastwc.FastwcError, match="has a record on several lines"):
        fastwc.count(path, field="program", grep="elm")
    with pytest.raises(fastwc.FastwcError, match="line 2: the message has several lines"):
        fastwc.count(path, where="program = cron")


@both_paths
def test_a_line_that_is_not_syslog_is_invalid(write, kernel):
    with pytest.raises(fastwc.FastwcError, match="line 3: not a line of syslog"):
        fastwc.count(write(AUTH + "panic\n"), field="host", kernel=kernel)


@both_paths
@pytest.mark.parametrize("records", [None, "jsonl"])
@pytest.mark.parametrize(
    "prefix", [f"{ISO} stderr F ", f"{ISO} ", f"[pod/web-0/app] {ISO} ", "web-1  | "]
)
def test_json_may_follow_a_prefix(write, kernel, records, prefix):
    path = write(f'{prefix}{{"a": {{"b": "x {{"}}}}\n' * 3)
    assert fastwc.count(path, field="a.b", records=records, kernel=kernel) == {"x {": 3}
    by_prefix = fastwc.count(path, field="a.b", by=1, kernel=kernel)
    assert by_prefix == [(prefix.split()[0], "x {", 3)]


def divided_log(seed, end="\n"):
    random, lines = Random(seed), []
    records = [{"msg": "é F " * random.randint(0, 9), "n": n} for n in range(60)]
    for text in (json.dumps(record, ensure_ascii=False).encode() for record in records):
        size = random.choice([3, 20, 1000])
        for at in range(0, len(text), size):
            tag = "P" if at + size < len(text) else "F"
            lines.append(f"{ISO} stdout {tag} ".encode() + text[at : at + size] + end.encode())
    return b"".join(lines), records


@both_paths
@on_routes("direct", "inline", "pool")
@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.sweep
def test_partial_lines_are_joined(write, kernel, route, end, pack):
    data, records = divided_log(1, end)
    counts = fastwc.count(write(pack(data)), field="msg", where="n >= 0", kernel=kernel, **route)
    assert counts == Counter(record["msg"] for record in records)


@both_paths
def test_partial_lines_are_joined_across_blocks(write, kernel):
    line = f"{ISO} stdout P {'é' * 8000}\n"
    record = f'{ISO} stdout P {{"a": 1, "b": "\n{line * 40}{ISO} stdout F "}}\n'
    path = write(f'{ISO} stdout F {{"a": 2}}\n' + record * 3)
    assert fastwc.count(path, field="a", lower=True, kernel=kernel) == {"1": 3, "2": 1}


def test_a_flow_reads_the_records_after_a_prefix(write):
    data, records = divided_log(2)
    assert fastwc.flow.records(write(data)).collect() == records


@both_paths
def test_plain_lines_among_prefixed_records_are_invalid(write, kernel):
    path = write(f'{ISO} stdout F starting\n{ISO} stdout F\n{ISO} stdout F {{"a": 1}}\n')
    with pytest.raises(fastwc.FastwcError, match="line 1: has no JSON object after its prefix"):
        fastwc.count(path, field="a", kernel=kernel)
    with pytest.warns(fastwc.FastwcWarning, match="1 skipped as invalid"):
        assert fastwc.count(path, field="a", skip_invalid=True, kernel=kernel) == {"1": 1}


def test_partial_lines_are_not_picked_apart(write):
    with pytest.raises(fastwc.FastwcError, match="has a record on several lines"):
        fastwc.count(write(divided_log(3)[0]), field="n", grep="F")


def docker_log(*lines):
    return "".join(json.dumps({"log": line, "stream": "stdout"}) + "\n" for line in lines)


@both_paths
def test_a_dot_descends_into_a_string_that_holds_json(write, kernel):
    inner = {"level": "é\n", "ms": 1.5, "in": '[{"a": 1}]', "sold": [{"t": "x", "n": 2}, {"n": 3}]}
    path = write(docker_log("starting\n", "{oops}\n", *[json.dumps(inner) + "\n"] * 2))
    assert fastwc.count(path, field="log.level", sum="log.ms", kernel=kernel) == [("é\n", 2, 3)]
    assert fastwc.count(path, field="log.in.a", kernel=kernel) == {"1": 2}
    paired = fastwc.count(path, field="log.sold.t", sum="log.sold.n", kernel=kernel)
    assert paired == [("x", 2, 4)]
    dicts = fastwc.flow.records(path, columns=["log.ms"], kernel=kernel).collect()
    assert [record["log.ms"] for record in dicts] == [None, None, 1.5, 1.5]


@both_paths
def test_a_record_that_docker_has_divided_is_not_lost_in_silence(write, kernel):
    line = json.dumps({"level": "warn", "msg": "x" * 20_000}) + "\n"
    path = write(docker_log(line[: 1 << 14], line[1 << 14 :]))
    with pytest.raises(fastwc.FastwcError, match="line 1: a string holds only the start"):
        fastwc.count(path, field="log.level", kernel=kernel)
