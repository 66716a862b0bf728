import pytest
from routes import both_paths, ignoring_warnings, on_routes

import fastwc
from fastwc.inputs.records.layouts import reader_of

COMMON = '10.0.0.1 - ada [01/May/2024:10:00:00 +0000] "GET /a b HTTP/1.1" 404 -'
COMBINED = COMMON + r' "https://example.org/" "Elm \"2\" (x)"'


@both_paths
@pytest.mark.parametrize(
    ("line", "value"),
    [
        ('lvl=warn msg="disk full"', "disk full"),
        ("\ufeffmsg=a=b\tx", "a=b"),
        ("msg= x=1", ""),
        (r'msg="a \"b\" \\ \n\u00e9"', 'a "b" \\ \né'),
        (r'msg="C:\wood"', r"C:\wood"),
        (r'msg="C:\Users\ada\new \"x\""', r'C:\Users\ada\new "x"'),
        (r'"user id"=5 msg="\a\v\x01\xc3\xa9\U0001f333"', "\a\v\1é🌳"),
        (r'msg="\xff\n"', r"\xff\n"),
        ('"msg"=yes "no msg=no"=1', "yes"),
        ('10:00 x="msg=no" msg=yes xmsg=no', "yes"),
        ("msg=first msg=last", "last"),
    ],
)
def test_logfmt_values(write, kernel, line, value):
    path = write(f"starting msg\n{line}\n" * 2)
    assert fastwc.count(path, records="logfmt", field="msg", kernel=kernel) == {value: 2}


@both_paths
@pytest.mark.parametrize("line", ['a=1 msg="disk', 'msg="a "b" c"', 'msg="a\\'])
def test_a_logfmt_quote_must_end_its_value(write, kernel, line):
    with pytest.raises(fastwc.FastwcError, match="line 2: the quoted value of 'msg'"):
        fastwc.count(write(f"a=1\n{line}\n"), records="logfmt", field="a", kernel=kernel)


@both_paths
@pytest.mark.parametrize("extra", ["", ' "10.0.0.2" 0.25'])
def test_the_columns_of_an_access_log(write, kernel, extra):
    expected = {
        "client": "10.0.0.1",
        "user": "ada",
        "time": "01/May/2024:10:00:00 +0000",
        "method": "GET",
        "path": "/a b",
        "protocol": "HTTP/1.1",
        "status": "404",
        "bytes": "-",
        "referer": "https://example.org/",
        "agent": 'Elm "2" (x)',
    }
    path = write(COMBINED + extra)
    for name, value in expected.items():
        assert fastwc.count(path, records="access", field=name, kernel=kernel) == {value: 1}


@both_paths
@ignoring_warnings
def test_an_access_log_may_lack_a_request_or_an_agent(write, kernel):
    requests = ["-", r"\x16\x03 \x01", "GET /old"]
    path = write("\n".join(COMMON.replace("GET /a b HTTP/1.1", request) for request in requests))
    options = {"records": "access", "kernel": kernel}
    assert fastwc.count(path, field="path", **options) == {"/old": 1}
    assert fastwc.count(path, field="agent", **options) == {}
    assert fastwc.count(path, field=1, where="method != GET", **options) == {"10.0.0.1": 2}


@both_paths
@pytest.mark.parametrize(
    ("sender", "client", "user"),
    [
        ("10.0.0.1 - a b", "10.0.0.1", "a b"),
        ("::1 - a [b] c", "::1", "a [b] c"),
        (r"10.0.0.1 ident \xC3\xA9mile", "10.0.0.1", "émile"),
        ("192.0.2.1, 192.0.2.9 - -", "192.0.2.1, 192.0.2.9", "-"),
        ("example.org:443 10.0.0.1 - -", "10.0.0.1", "-"),
        ("example.org 192.0.2.1, ::1 - a b", "192.0.2.1, ::1", "a b"),
        ("proxy.example.org - a b", "proxy.example.org", "a b"),
    ],
)
@pytest.mark.parametrize("end", ["", ' "10.0.0.2"', ' "-" 0.25'])
def test_the_variants_of_an_access_log(write, kernel, sender, client, user, end):
    path = write(COMMON.replace("10.0.0.1 - ada", sender) + end)
    for name, value in {"client": client, "user": user, "status": "404"}.items():
        assert fastwc.count(path, records="access", field=name, kernel=kernel) == {value: 1}


@both_paths
@pytest.mark.parametrize(
    ("written", "agent"),
    [
        (r"\x22caf\xC3\xA9\x22 \x5Cx41", r'"café" \x41'),  # nginx
        (r"\"caf\xc3\xa9\" \\x41\t", '"café" \\x41\t'),  # Apache
        (r"\x16\x03\xFC", r"\x16\x03\xFC"),
    ],
)
def test_the_escapes_of_web_servers_are_decoded(write, kernel, written, agent):
    path = write(f'{COMMON} "-" "{written}"')
    assert fastwc.count(path, records="access", field="agent", kernel=kernel) == {agent: 1}


@pytest.mark.parametrize(
    ("text", "known_by"),
    [
        (COMMON, "access"),
        (f"starting\nready\n{COMBINED}\n", "access"),
        (f"{COMBINED}\n{COMMON}\n{COMMON[:20]}", "access"),
        ('starting\nlvl=warn msg="disk full"\n', "logfmt"),
        ("10:00 router: at=info path=/a?b=c\n" * 3, "logfmt"),
        (f"A log has lines\nsuch as\n{COMMON}\nand so on.\n", None),
        ("If we set x=1 and y=2 then all is well.\n", None),
        ("f(\n  a=1, b=2,\n  c=3, d=4)\n", None),
        ("A=1\nB=2\n", None),
        ('<row a="1" b="2" c="3" />\n', None),
        ("id,note\n1,a=b c=d e=f\n", None),
        ("", None),
    ],
)
def test_a_log_is_known_by_its_first_lines(text, known_by):
    for format in ("access", "logfmt"):
        assert reader_of(format).recognises(text.encode(), None) == (format == known_by)


@both_paths
@pytest.mark.parametrize("line", [COMBINED[:-5], "May 1 nginx: " + COMMON, COMMON[:-2], "elm"])
def test_any_other_line_of_an_access_log_is_invalid(write, kernel, line):
    with pytest.raises(fastwc.FastwcError, match="line 2: not in the common or combined"):
        fastwc.count(write(f"{COMMON}\n{line}"), records="access", field="path", kernel=kernel)


def test_a_column_that_access_logs_lack_is_an_error_that_lists_theirs(write):
    with pytest.raises(fastwc.FastwcError, match=r"column 'url'; each has client, user, .*agent"):
        fastwc.count(write(COMMON), records="access", field="url")


@both_paths
@on_routes("direct", "inline")
def test_parse_makes_records_of_the_lines_that_match(write, kernel, route):
    path = write("took 5 ms by ada\nstarting\n10:00 took 20 ms by émile\ntook 30 ms\n" * 3)
    options = {"parse": r"took (?P<ms>\d+) ms(?: by (?P<user>\w+))?", "kernel": kernel, **route}
    with pytest.warns(fastwc.FastwcWarning, match="left out 3 lines that parse=? did not match"):
        assert fastwc.count(path, field="user", where="ms > 9", **options) == {"émile": 3}
    with pytest.warns(fastwc.FastwcWarning, match="left out 3 lines"):
        assert fastwc.count(path, field=1, **options) == {"took": 6, "10:00": 3}
