import gzip
import json
import random

import pytest

from kafka_lineage.errors import BadInput, NewerFormat
from kafka_lineage.facts import Action
from kafka_lineage.facts.codec import encode_fact
from kafka_lineage.files import documents, parts, streams
from kafka_lineage.files.export import export_chunks
from kafka_lineage.files.loader import load_files
from kafka_lineage.times import DAY, SECOND
from testbed.traffic import START, facts_of, json_lines, read, shop, write

NOW = START + DAY
EVENTS = [*shop(), write("zoë {x} [y", "orders", START + 9 * SECOND)]
LINES = json_lines(EVENTS).splitlines()
CLEAN = json_lines(EVENTS)
DECISION = (
    "[2026-01-05 08:00:0{},000] DEBUG Principal = User:billing is Allowed operation = READ from host = 192.0.2.1 on "
    "resource = Topic:LITERAL:orders for request = Fetch with resourceRefCount = 1 based on rule "
    'MatchingAcl(acl={{"a"}}) (kafka.authorizer.logger)'
)


def each(template):
    return "".join(template.replace("$", line) + "\n" for line in LINES)


def summary(facts):
    return {fact.key: (fact.count, fact.history, fact.instances) for fact in facts.activities()}


def requests(loaded):
    return sum(fact.count for fact in loaded.facts.activities(Action.READ, Action.WRITE))


def records(shape, **options):
    place = {"topic": "audit", "partition": 0, "offset": 1}
    return "\n".join(json.dumps(place | shape(event), **options) for event in EVENTS)


@pytest.fixture
def load(tmp_path):
    def load(content, **options):
        path = tmp_path / "audit.log"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_files([path], NOW, **options)

    return load


@pytest.fixture(params=[streams.BLOCK, 97], ids=["one block", "many blocks"])
def any_block_size(request, monkeypatch):
    monkeypatch.setattr(streams, "BLOCK", request.param)


SAVED = {
    "lines": CLEAN,
    "no last line break": CLEAN.rstrip(),
    "blank lines": each("\n  $  \n"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "joined files with marks": each("\ufeff$"),
    "UTF-16": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 with no mark": CLEAN.encode("utf-16-be"),
    "UTF-32": CLEAN.encode("utf-32"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode()),
    "gzip in members": b"".join(gzip.compress(f"{line}\n".encode()) for line in LINES) + b"\0" * 8,
    "gzipped UTF-16": gzip.compress(CLEAN.encode("utf-16")),
    "array on one line": json.dumps(EVENTS),
    "array, one a line": "[\n" + ",\n".join(LINES) + "\n]\n",
    "pretty array": json.dumps(EVENTS, indent=2),
    "pretty objects": "\n".join(json.dumps(event, indent="\t") for event in EVENTS),
    "pretty with no indent": "\n".join(json.dumps(event, indent=0) for event in EVENTS),
    "no line breaks": "".join(LINES),
    "two on a line": f"{LINES[0]}\n{LINES[1]}{LINES[2]}\n" + "\n".join(LINES[3:]) + "\n",
    "console consumer": each("CreateTime:1767600000000\tPartition:3\tOffset:7\tNO_HEADERS\tnull\t$")
    + "null\n^CProcessed a total of 6 messages\n",
    "JSON keys": each('{"id":"k"}\t$'),
    "kcat": each("some-key:$") + "% Reached end of topic audit [0] at offset 6: exiting\n",
    "kcat -J": records(lambda event: {"key": None, "payload": json.dumps(event)}),
    "web console": records(lambda event: {"value": event}, indent=2),
    "log4j": "[2026-01-05 08:00:00,000] WARN Not sent {batch} (kafka.Log)\njava.io.IOException: x\n\tat a.B.c(B)\n"
    + each("[2026-01-05 08:00:00,000] INFO $ (io.confluent.security.audit.log.fallback)"),
    "container log": "".join(json.dumps({"log": f"{line}\n", "stream": "stdout"}) + "\n" for line in LINES),
    "binary mode, printed": "".join(f"ce_id:1,ce_time:{e['time']}\t{json.dumps(e['data'])}\n" for e in EVENTS),
    "binary mode, kcat -J": records(lambda e: {"headers": ["ce_time", e["time"]], "payload": json.dumps(e["data"])}),
    "pasted from a page": "```json\n" + CLEAN.replace("}}}\n", "}},}\n") + "```\n",
    "hole at the start": b"\0" * 50 + CLEAN.encode(),
}


@pytest.mark.usefixtures("any_block_size")
@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_people_save_it_gives_the_facts_of_a_clean_one(load, form):
    loaded = load(SAVED[form])
    assert loaded.skipped == loaded.warnings == []
    assert summary(loaded.facts) == summary(facts_of(EVENTS))


@pytest.mark.usefixtures("any_block_size")
def test_an_authorizer_log_among_other_loggers(load):
    loaded = load(f"{DECISION.format(1)}\r\n[2026-01-05 08:00:02,000] INFO Rolled (kafka.Log)\r\n{DECISION.format(3)}")
    assert (requests(loaded), loaded.skipped) == (2, [])


@pytest.mark.parametrize("bad", [b"\xff", b"\xe9", b"\x81", b"\xc3"])
@pytest.mark.parametrize("form", ["JSON", "authorizer log"])
def test_one_bad_byte_does_not_invent_a_principal(load, form, bad):
    if form == "JSON":
        line = json.dumps(write("müller", "orders", START), ensure_ascii=False).encode()
        damaged = line.replace(b"orders", b"orders" + bad)
    else:
        line = DECISION.format(1).replace("billing", "müller").encode()
        damaged = line.replace(b"MatchingAcl", b"Matching" + bad)
    loaded = load(b"\n".join([line, damaged, b""]))
    assert {fact.key.principal for fact in loaded.facts.activities(Action.READ, Action.WRITE)} == {"User:müller"}
    assert requests(loaded) == 2


def test_windows_1252_is_read_after_a_long_ascii_start(load):
    late = json.dumps(write("müller", "orders", START), ensure_ascii=False).encode("cp1252")
    loaded = load(json_lines([write("a", "orders", START)] * 3000).encode() + late + b"\n")
    assert {fact.key.principal for fact in loaded.facts.activities(Action.WRITE)} == {"User:a", "User:müller"}


def test_a_line_cut_anywhere_loses_no_other_and_is_reported(load):
    for length in range(1, len(LINES[1])):
        loaded = load("\n".join([LINES[0], LINES[1][:length], *LINES[2:], LINES[1][:length]]))
        assert requests(loaded) == 5, length
        assert [line.split(":")[1] for line in loaded.skipped] == ["2", "7"], length
        assert [warning["code"] for warning in loaded.warnings] == ["skipped-input"]


@pytest.mark.usefixtures("any_block_size")
def test_a_broken_pretty_object_is_reported_once(load):
    pretty = [json.dumps(event, indent=2) for event in EVENTS]
    pretty[1] = pretty[1].replace('"1.0"', '"1.0')
    loaded = load("\n".join(pretty))
    assert requests(loaded) == 5
    assert [line.split(":", 1)[1] for line in loaded.skipped] == [
        f"{len(pretty[0].splitlines()) + 1}: the JSON is cut off"
    ]


def test_a_bad_event_is_reported_with_its_line_and_cause(load):
    loaded = load(json_lines([*EVENTS[:2], write("a", "b", NOW + DAY), {"x": 1}, *EVENTS[2:]]) + "what\n")
    assert requests(loaded) == 6
    assert [line.split(":", 2)[1] for line in loaded.skipped] == ["3", "4", "9"]
    assert "in the future" in loaded.skipped[0]


def test_only_the_first_bad_lines_are_listed(load):
    loaded = load(CLEAN + "what\n" * 500)
    assert len(loaded.skipped) == 11
    assert loaded.skipped[-1].endswith("and 490 more")


def test_a_gzip_that_ends_early_gives_what_it_holds(load):
    data = gzip.compress(json_lines(read("a", f"t{n}") for n in range(2000)).encode())
    loaded = load(data[: len(data) // 2])
    assert 500 < requests(loaded) < 2000
    assert "cut off" in loaded.skipped[0] or "ends early" in loaded.skipped[0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("name,topic\na,b\n", "line 1: neither JSON"),
        ('{"hello": "world"}', "no known format"),
        ("Processed a total of 0 messages\n", "nothing that we recognise"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not text"),
        (b"PK\x03\x04\x14\0", "zip archive"),
        ('{"a":' * 100_000, "nested deeper"),
        ('{"a":' * 200 + "1" + "}" * 200, "nested deeper"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_a_file_with_nothing_known_is_an_error_that_says_what_was_expected(load, content, cause):
    with pytest.raises(BadInput, match=f"{cause}.*expected audit events"):
        load(content)


def test_an_overlong_line_is_skipped_and_an_endless_one_refused(load, monkeypatch):
    monkeypatch.setattr(streams, "BLOCK", 1000)
    monkeypatch.setattr(documents, "SIZE_LIMIT", 5000)
    monkeypatch.setattr(documents, "_GIVE_UP_AFTER", 40_000)
    loaded = load(LINES[0] + '\n{"a":"' + "x" * 20_000 + '"}\n' + LINES[1])
    assert requests(loaded) == 2
    assert ":2: longer than the limit" in loaded.skipped[0]
    assert requests(load(json.dumps(EVENTS * 50))) == 300
    with pytest.raises(BadInput, match="far past the limit"):
        load(gzip.compress(CLEAN.encode() + b"x" * 1_000_000))


def test_an_object_of_too_many_parts_is_skipped(load, monkeypatch):
    monkeypatch.setattr(documents, "CONTAINER_LIMIT", 1000)
    assert "limit of 1,000 objects" in load(CLEAN + '{"a":[' + "[]," * 2000 + "1]}").skipped[0]


def test_a_flood_of_junk_is_not_read_to_its_end(load, monkeypatch):
    monkeypatch.setattr(streams, "BLOCK", 1000)
    sizes = []
    with pytest.raises(BadInput, match="nothing that we recognise"):
        load("{}" * 500_000, progress=sizes.append)
    assert sum(sizes) < 20_000


def test_a_folder_of_rotated_logs(tmp_path):
    (tmp_path / "old").mkdir()
    (tmp_path / "old" / "audit.log.2.gz").write_bytes(gzip.compress(json_lines(EVENTS[:2]).encode()))
    (tmp_path / "audit.log.1").write_text(json_lines(EVENTS[2:]))
    (tmp_path / "audit.log").touch()
    (tmp_path / "README.md").write_text("Saved on Monday.")
    (tmp_path / ".DS_Store").write_bytes(b"\0\1\0\2")
    loaded = load_files([tmp_path], NOW)
    assert (summary(loaded.facts), loaded.warnings) == (summary(facts_of(EVENTS)), [])

    (tmp_path / "audit.log.3.zst").write_bytes(b"\x28\xb5\x2f\xfd..")
    assert "zstd archive" in load_files([tmp_path], NOW).warnings[0]["message"]


def test_a_missing_file_or_an_empty_folder_is_an_error(tmp_path):
    with pytest.raises(BadInput, match="No such file"):
        load_files([tmp_path / "absent"], NOW)
    with pytest.raises(BadInput, match="holds no file that we recognise"):
        load_files([tmp_path], NOW)


def test_a_file_given_twice_or_grown_counts_once(tmp_path):
    (tmp_path / "monday").write_text(json_lines(EVENTS[:3]))
    (tmp_path / "tuesday").write_text(CLEAN)
    (tmp_path / "tuesday.gz").write_bytes(gzip.compress(CLEAN.encode()))
    assert requests(load_files([tmp_path, tmp_path / "monday"], NOW)) == 6


@pytest.mark.parametrize("indent", [None, 1])
def test_several_cores_give_the_facts_and_line_numbers_of_one(tmp_path, monkeypatch, indent):
    monkeypatch.setattr(parts, "SMALLEST_PART", 50_000)
    texts = [json.dumps(read(f"app{n % 7}", f"t{n % 5}", START + n * SECOND), indent=indent) for n in range(900)]
    texts[800] = "what"
    (tmp_path / "large").write_text("\n".join(texts))
    (tmp_path / "small.gz").write_bytes(gzip.compress(CLEAN.encode()))
    assert len(parts.parts_of(tmp_path / "large", 3, NOW)) == 3
    sizes = []
    one, three = load_files([tmp_path], NOW), load_files([tmp_path], NOW, sizes.append, workers=3)
    assert sorted(map(encode_fact, three.facts)) == sorted(map(encode_fact, one.facts))
    assert (requests(three), three.skipped) == (905, one.skipped)
    assert sum(sizes) == sum(path.stat().st_size for path in tmp_path.iterdir())


def test_an_export_gives_back_its_facts_and_warnings(load):
    first = load(CLEAN + "what\n")
    exported = b"".join(export_chunks(first.facts, first.warnings))
    pretty = "\n".join(json.dumps(json.loads(line), indent=2, sort_keys=True) for line in exported.splitlines())
    for content in (exported, pretty):
        again = load(content)
        assert b"".join(export_chunks(again.facts, again.warnings)) == exported


def test_an_export_that_lost_whole_lines_says_so(load):
    lines = b"".join(export_chunks(facts_of(EVENTS))).splitlines(keepends=True)
    assert f"holds {len(lines) - 3} of {len(lines) - 1} facts" in load(b"".join(lines[:-2])).skipped[0]


@pytest.mark.parametrize("version", [b'"kafka-lineage-export":1', b'"v":1'])
def test_a_newer_export_is_refused(load, version):
    with pytest.raises(NewerFormat, match="upgrade"):
        load(b"".join(export_chunks(facts_of(EVENTS))).replace(version, version[:-1] + b"2"))


def test_typed_json_may_have_comments_and_trailing_commas():
    typed = b'{\n // "why {\n "url": "http://a/*b*/,]", /* } */ "list": [1,],\n}'
    (found,) = documents.Scanner().scan([typed])
    assert documents.parse_object(found.data) == {"url": "http://a/*b*/,]", "list": [1]}


def test_damaged_files_never_crash_the_reader(load):
    rng = random.Random(1)
    forms = [each.encode() if isinstance(each, str) else each for each in SAVED.values()]
    forms.append(b"".join(export_chunks(facts_of(EVENTS))))
    readable = 0
    for _ in range(400):
        data = bytearray(rng.choice(forms))
        for _ in range(rng.randint(1, 6)):
            at = rng.randrange(len(data))
            data[at : at + rng.choice([0, 1, 30])] = rng.choice(
                [b"", b'"', b"\\", b"\n", b"{", b"}", b"]", b"\xff", b"/*"]
            )
        try:
            readable += bool(len(load(bytes(data)).facts))
        except BadInput:
            continue
    assert readable > 250
