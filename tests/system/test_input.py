"""Files in the shapes that switches and exports have, from replay to the table and out again."""

import csv
import io
import json
import re
import shlex

import pytest
from confluent_kafka import Producer

from tests import model
from tools.stack.servers import ROOT

T = "2022-11-08 14:20:00"
LATER = "2022-11-08 15:45:00"
BY_NAME = "--columns=caller=src,callee=dst,time=calldate,duration=billsec"
IN_ORDER = "--columns=caller,callee,time,duration"
CALL = {"caller": "5550101", "callee": "5550102", "time": T, "duration": 45}
LINE = f"5550101,5550102,{T},45"
REGISTRY_FRAME = "\0\0\0\0\x21"


def save(calllog, lines, name="input"):
    """A lone surrogate stands for a byte that is not UTF-8."""
    text = "".join(line + "\n" for line in lines)
    (calllog.folder / name).write_bytes(text.encode(errors="surrogateescape"))
    return name


def records(calllog, *where):
    """Each is its call as a plain line, and its further fields."""
    found = [
        (
            f"{row['caller']},{row['callee']},{row['time']},{int(row['duration'])}",
            json.loads(row.get("fields") or "{}"),
        )
        for row in csv.DictReader(io.StringIO(calllog("export", *where).stdout))
    ]
    return sorted(found, key=lambda record: (record[0], sorted(record[1].items())))


def calls(calllog):
    return [call for call, _ in records(calllog)]


def refusal(calllog, lines):
    """What replay says without any option. A header ends its file, and other lines are rejected."""
    has_header = lines[0][0].isalpha()
    return calllog("replay", save(calllog, lines), status=1 if has_header else 3).stderr


def asterisk(caller="5550101", name="Ann", phone=1, billsec=0, call_id="77.1"):
    disposition = "ANSWERED" if billsec else "NO ANSWER"
    return (
        f'"","{caller}","600","office","""{name}"" <{caller}>","SIP/a-1","SIP/{phone}-2","Dial",'
        f'"SIP/1&SIP/2,30","{T}",,"{LATER}",{billsec + 6},{billsec},"{disposition}","BILLING",'
        f'"{call_id}",""'
    )


def cucm():
    names = ["dateTimeOrigination", "callingPartyNumber", "finalCalledPartyNumber", "duration"]
    return [
        ",".join(names + [f"origField{i}" for i in range(125)]),
        ",".join(["INTEGER", "VARCHAR(50)", "VARCHAR(50)"] + ["INTEGER"] * 126),
        "1667917200,5550101,5550102,45" + ",0" * 125,
        "1667922300,5550101,5550103,0" + ",0" * 125,
    ]


@pytest.mark.parametrize(
    ("options", "lines", "field", "values"),
    [
        pytest.param(
            "--format=freeswitch",
            [f"Ann,5550101,600,in,2022/11/8 14:20,,,3,0,USER_BUSY,u{i},,,," for i in "123"],
            "call_id",
            ["u1", "u2", "u3"],
            id="redials",
        ),
        pytest.param(
            "--format=asterisk",
            [asterisk(caller="", call_id=each) for each in ("77.1", "77.2")],
            "call_id",
            ["77.1", "77.2"],
            id="two withheld numbers",
        ),
        pytest.param(
            "--timezone=Europe/Berlin",
            [f"5550101,600,2022-10-30T02:40:00+0{hours}:00,0" for hours in "21"],
            "utc_offset",
            ["+01:00", "+02:00"],
            id="repeated hour",
        ),
    ],
)
def test_records_of_equal_calls_stay_apart(calllog, options, lines, field, values):
    calllog("replay", save(calllog, lines + lines), options)
    assert len(set(calls(calllog))) == 1
    assert [fields.get(field) for _, fields in records(calllog)] == values


def test_a_ring_group_is_a_record_for_each_phone(calllog):
    lines = [asterisk(phone=phone, billsec=45 * (phone == 2)) for phone in range(4)]
    calllog("replay", save(calllog, lines), "--format=asterisk")
    assert calls(calllog) == [f"5550101,600,{T},{seconds}" for seconds in (0, 0, 0, 45)]
    assert {fields["call_id"] for _, fields in records(calllog)} == {"77.1"}


def test_a_country_gives_public_numbers_one_spelling(calllog):
    lines = [f"+493023125007,030 23125008,{T},1", f"00493023125007,112,{T},2"]
    calllog("replay", save(calllog, lines), "--country=DE")
    assert calls(calllog) == [f"+493023125007,+493023125008,{T},1", f"+493023125007,112,{T},2"]


ADVISED = {
    "Asterisk's table": [
        "calldate,clid,src,dst,duration,billsec,disposition,amaflags,uniqueid",
        f'{T},"Ann" <5550101>,5550101,5550102,51,45,ANSWERED,3,77.1',
    ],
    "Asterisk's log": [asterisk(billsec=45).replace('"600"', '"5550102"')],
    "Avaya": [
        "Call Start,Connected Time,Ring Time,Caller,Direction,Called Number,Dialled Number,Account,"
        "Is Internal,Call ID,Continuation,Party1Device,Party1Name,Party2Device,Party2Name,"
        "Hold Time,Park Time,x,x,x",
        "2022/11/08 14:20:00,00:00:45,3,5550101,O,5550102,5550102,,0,77,0,E1,Ann,T9,Line 2,8,9,,,",
    ],
    "Kamailio": ["1667917200|1667917245|45.000000|5550101|5550102"],
    "a cost comes last": [
        "call_id,calling_number,called_number,start_time,duration,release_cause,cost_cents",
        f"77,{LINE},16,12",
    ],
    "names and a flag": [
        "call1,call1_name,call2,call2_name,date_time,date_time_ts,duration,flag",
        "5550101,安,5550102,博,20221108142000,1667917200000,0045,1",
    ],
    "names that a shell would split": ["Calling Number,To,Start (),Talk time", LINE],
    "seconds are billed": ["Src,Dst,Start,Billsec,Duration", f"{LINE},51"],
    "milliseconds since 1970": [json.dumps(CALL | {"time": 1667917200000})],
    "Filebeat": [json.dumps({"@timestamp": LATER, "message": LINE, "log": {"offset": 0}})],
    "Kafka Connect": [json.dumps({"schema": {"type": "struct"}, "payload": CALL})],
}


@pytest.mark.parametrize("lines", ADVISED.values(), ids=ADVISED)
def test_advice_is_right_if_it_is_pasted(calllog, lines):
    said = refusal(calllog, lines)
    options = re.findall(r"give (--.*)", said)
    assert options, said
    calllog("replay", "input", *shlex.split(options[-1]))
    assert calls(calllog) == [LINE]


UNSETTLED = {
    "a cause code comes last": ([f"{LINE},16"], "column_4 (45), column_5 (16)"),
    "Logstash's prefix": ([f"2022-11-08T14:21:07.113Z pbx {LINE}"], "the prefix '2022-11-08T14"),
    "one party": (["direction,peer,time,duration", f"in,5550102,{T},45"], "only one party"),
    "a JSON array": (json.dumps([CALL], indent=1).splitlines(), "JSON array"),
}


@pytest.mark.parametrize(("lines", "words"), UNSETTLED.values(), ids=UNSETTLED)
def test_no_option_is_advised_that_the_input_does_not_settle(calllog, lines, words):
    said = refusal(calllog, lines)
    assert words in said
    assert "give --columns" not in said
    assert "--any-party" not in said
    assert calls(calllog) == []


READ = {
    "a dump with a mirror": (
        "",
        [
            "call1,call2,build_time,build_time_ts,flag,duration",
            f"5550101,5550102,{T},1667917200000,1,0045",
            "5550102,5550101,20221108142000,1667917200000,0,0045",
        ],
        {},
    ),
    "PM beside HH": (
        "--time-format='dd/MM/yyyy HH:mm:ss a'",
        ["5550101,5550102,08/11/2022 2:20:00 PM,45"],
        {},
    ),
    "a zone's name": (
        "--time-format='%H:%M:%S %Z %Y-%m-%d'",
        ["5550101,5550102,06:20:00 PST 2022-11-08,45"],
        {},
    ),
    "quotes that are not escaped": (
        BY_NAME,
        ["calldate,clid,src,dst,billsec", f'{T},"Ann Doe" <5550101>,5550101,5550102,45'],
        {"clid": '"Ann Doe" <5550101>'},
    ),
    "one part by name": (
        "--columns=duration=billsec",
        ["caller,callee,time,billsec,duration", f"{LINE},51"],
        {"duration": "51"},
    ),
    "a fraction": (
        "--columns=time,end,duration,caller,callee --time-format=epoch",
        ["1667917200|1667917245|45.375000|5550101|5550102"],
        {"end": "1667917245", "duration_fraction": "0.375"},
    ),
    "units": (
        "--duration-unit=ns",
        [f"5550101,5550102,{T},{duration}" for duration in ("45s", "0m45s", 45 * 10**9)],
        {},
    ),
    "JSON by name": (
        "--columns=caller=from,callee=to,time=start",
        [json.dumps({"sid": "CA7", "from": "5550101", "to": 5550102, "start": T, "duration": 45})],
        {"sid": "CA7"},
    ),
    "an object and a line in envelopes": (
        "--unwrap=payload",
        [json.dumps({"schema": {"fields": []}, "payload": each}) for each in (CALL, LINE)],
        {},
    ),
    "a repeated header by name": (BY_NAME, ["src,dst,calldate,billsec", LINE] * 2, {}),
    "a repeated header by position": (IN_ORDER, ["src,dst,calldate,billsec", LINE] * 2, {}),
    "NULs that copytruncate left": ("", ["\0" * 500 + LINE], {}),
    "fields that are left out": (
        "--columns=caller,callee,time,duration,-,cell,pin,... --drop=pin",
        [f"{LINE},Ann,7,1234,x,y"],
        {"cell": "7"},
    ),
}


@pytest.mark.parametrize(("options", "lines", "fields"), READ.values(), ids=READ)
def test_an_ordinary_form_is_read(calllog, options, lines, fields):
    calllog("replay", save(calllog, lines), *shlex.split(options))
    assert records(calllog) == [(LINE, fields)]


def test_stray_bytes_in_a_name_cost_neither_the_call_nor_themselves(calllog):
    calllog("replay", save(calllog, [asterisk(name="Ren\udce9", billsec=45)]), "--format=asterisk")
    [(call, fields)] = records(calllog)
    assert (call, fields["clid"]) == (f"5550101,600,{T},45", '"Ren\\xE9" <5550101>')


def test_ciscos_file_has_a_line_of_types_and_129_columns(calllog):
    calllog("replay", save(calllog, cucm()), "--format=cucm")
    assert calls(calllog) == [LINE, f"5550101,5550103,{LATER},0"]
    assert [len(fields) for _, fields in records(calllog)] == [125, 125]


def test_a_format_of_the_users_own_reads_an_unanswered_call(calllog):
    page = (ROOT / "docs/switches.md").read_text()
    [example] = re.findall(r'```toml\n(description = "Our 3CX".*?)```', page, re.DOTALL)
    lines = [
        "Call 5,c_5,00:00:45,2022/11/08 14:20:00,,,TerminatedByDst,5550101,Ext.12,10000",
        "Call 6,c_6,,2022/11/08 15:45:00,,,TerminatedBySrc,Ext.12,5550101,12",
    ]
    calllog("replay", save(calllog, lines), "--format", save(calllog, [example], "3cx.toml"))
    assert calls(calllog) == [f"5550101,Ext.12,{T},45", f"Ext.12,5550101,{LATER},0"]


def test_a_printed_format_reads_as_the_built_in_one_does(calllog):
    assert "\nfreeswitch " in calllog("formats").stdout
    copy = save(calllog, [calllog("formats", "asterisk").stdout], "copy.toml")
    calllog("replay", save(calllog, [asterisk()]), "--format", copy, "--store=copy")
    calllog("replay", "input", "--format=asterisk")
    assert records(calllog, "--store=copy") == records(calllog) != []


def test_headers_in_another_order_never_swap_the_parties(calllog):
    first = save(calllog, ["src,dst,calldate,billsec", LINE], "first")
    second = save(calllog, ["dst,src,calldate,billsec", f"5550103,5550101,{LATER},9"], "second")
    assert "another order" in calllog("replay", first, second, IN_ORDER, status=1).stderr
    assert calls(calllog) == [LINE]
    calllog("replay", first, second, BY_NAME)
    assert calls(calllog) == [LINE, f"5550101,5550103,{LATER},9"]


def test_nanoseconds_without_their_unit_are_too_large(calllog):
    lines = [f"5550101,5550102,{T},{duration}" for duration in ("1m7s", 45 * 10**9)]
    said = calllog("replay", save(calllog, lines), status=3).stderr
    assert "input:2: the duration '45000000000' is too large" in said
    assert calls(calllog) == [f"5550101,5550102,{T},67"]


def test_asterisk_needs_a_zone_beside_a_table_that_is_not_in_utc(calllog):
    replay = ["replay", save(calllog, [asterisk()]), "--format=asterisk"]
    calllog("init", "--timezone=Asia/Tokyo")
    assert "--input-timezone UTC" in calllog(*replay, status=2).stderr
    calllog(*replay, "--input-timezone=UTC")
    assert calls(calllog) == ["5550101,600,2022-11-08 23:20:00,0"]


def test_a_dry_run_shows_each_field(calllog):
    lines = ["caller,callee,time,duration,trunk", f"{LINE},east"]
    said = calllog("replay", save(calllog, lines), "--dry-run").stderr
    for name, value in (CALL | {"trunk": "east"}).items():
        assert re.search(f"{name} +{value}", said)


def test_a_dead_letter_keeps_the_further_fields_and_what_to_drop(calllog):
    lines = ["src;name;dst;pin;time;duration", "5550101;Ren\udce9;5550102;1234;08.11.22 14:20;45"]
    options = ["--columns=caller=src,callee=dst", "--drop=pin"]
    calllog("replay", save(calllog, lines), *options, status=3)
    calllog("replay", "calllog-rejected.jsonl", "--dead-letters", "--time-format=dd.MM.yy HH:mm")
    assert records(calllog) == [(LINE, {"name": "Ren\\xE9"})]


def test_the_schema_registrys_framing_is_taken_off_json_and_named_for_avro(calllog, embedded_job):
    job = embedded_job
    producer = Producer({"bootstrap.servers": job.stack.brokers})
    for value in json.dumps(CALL), f"\x0e5550101\x0e5550102\x26{T}Z":
        producer.produce(job.name, REGISTRY_FRAME + value)
    producer.flush()
    calllog("replay", *job.kafka, status=3)
    assert records(calllog) == [(LINE, {})]
    [letter] = calllog.letters()
    assert re.search("Schema Registry.*Avro", letter["detail"])


def test_an_export_with_further_fields_gives_the_same_table(calllog, where):
    texts = [
        'say "hi", then go',
        "two\r\nlines",
        " edge ",
        "=1+1",
        "\0\x1b\x7f",
        "甲",
        "\\xE9",
        "{}",
    ]
    names = ["note", "caller", "fields", "time_fraction", "a.b", 'q"', "1", "Note"]
    lines = [
        *(json.dumps(CALL | {"fields": {name: text}}) for name in names for text in texts),
        *(json.dumps(CALL | {"caller": text, "x": "1"}) for text in ("a;b", "=1", '"', "{a")),
        "5550101,5550102,2022-11-08 14:20:00.25,45.5",
        *model.calls(50),
    ]
    calllog("replay", save(calllog, lines), "--any-party", *where)
    assert len(records(calllog, *where)) == len(lines)
    exported = calllog("export", *where).stdout
    calllog("replay", "-", "--any-party", "--store=copy", stdin=exported)
    assert records(calllog, "--store=copy") == records(calllog, *where)
    assert calllog.scan("--store=copy") == calllog.scan(*where)
