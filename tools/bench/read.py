"""Times the parser on one core and the embedded store's readers."""

import argparse
import gzip
import json
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import format_datetime
from pathlib import Path

from tools.bench import harness
from tools.bench.harness import CALLLOG, measure, row, timed
from tools.stack.servers import unique

DISTINCT_CALLS = 10_000  # which each file repeats


@dataclass
class Form:
    """A line as a template or a function of a call's parts, and the options that read it."""

    line: str | Callable[..., str]
    options: str = ""
    header: str = ""
    encoding: str = "utf-8"


def twilio(a: str, b: str, when: datetime, d: int, **_: object) -> str:
    sid, account, time = "CA" + a.zfill(32), "AC" + "7" * 32, format_datetime(when)
    uri = f"/2010-04-01/Accounts/{account}/Calls/{sid}"
    return json.dumps(
        {"sid": sid, "account_sid": account, "from": a, "to": b, "duration": str(d)}
        | dict.fromkeys(["start_time", "end_time", "date_created", "date_updated"], time)
        | dict.fromkeys(["parent_call_sid", "answered_by", "forwarded_from", "caller_name"])
        | {"status": "completed", "direction": "inbound", "price": "-0.0085", "price_unit": "USD"}
        | {"api_version": "2010-04-01", "uri": f"{uri}.json"}
        | {"subresource_uris": {"recordings": f"{uri}/Recordings.json"}}
    )


JSON = '{{"caller":"{a}","callee":"{b}","time":"{t}","duration":"{d}"}}'
CUCM_PARTS = "dateTimeOrigination,callingPartyNumber,finalCalledPartyNumber,duration"

FORMS = {
    "TABs, compact time": Form("{a}\t{b}\t{when:%Y%m%d%H%M%S}\t{d}"),
    "quotes, semicolons, CRLF": Form('"{a}";"{b}";"{t}";"{d}"\r'),
    "typed numbers, slashes, h:mm:ss": Form("0 {a},(0) {b},{when:%Y/%m/%d %T},0:{when:%M:%S}"),
    "ISO 8601 with a fraction and an offset": Form("{a},{b},{when:%FT%T}.250+08:00,{d}"),
    "--input-timezone": Form("{a},{b},{t},{d}", "--input-timezone=Europe/Berlin"),
    "--time-format": Form("{a},{b},{when:%d/%m/%Y-%T},{d}", "--time-format=dd/MM/yyyy-HH:mm:ss"),
    "JSON": Form(JSON),
    "JSON in an envelope": Form('{{"schema":null,"payload":' + JSON + "}}", "--unwrap=payload"),
    "names, in GB18030": Form(
        "{a},甲,{b},乙,{t},{d}",
        "--encoding=GB18030 --columns=caller,from,callee,to,time,duration",
        encoding="gb18030",
    ),
    "an export with 5 further fields": Form(
        '{a},{b},{t},{d},"{{""answer_time"":""{t}"",""call_id"":""{epoch}.1"",""cell"":""4711"",'
        '""disposition"":""ANSWERED"",""trunk"":""east""}}"',
        header="caller,callee,time,duration,fields",
    ),
    "asterisk, 18 columns": Form(
        '"","{a}","{b}","office","""Desk"" <{a}>","PJSIP/201-0001","PJSIP/202-0002","Dial",'
        '"PJSIP/202,20","{t}","{t}","{t}",{d},{d},"ANSWERED","DOCUMENTATION","{epoch}.1",""',
        "--format=asterisk",
    ),
    "asterisk-table, 16 columns, stray quotes": Form(
        '{t},"Desk" <{a}>,{a},{b},office,PJSIP/201-0001,PJSIP/202-0002,Dial,PJSIP/202,{d},{d},'
        "ANSWERED,3,,{epoch}.1,",
        "--format=asterisk-table",
        "calldate,clid,src,dst,dcontext,channel,dstchannel,lastapp,lastdata,duration,billsec,"
        "disposition,amaflags,accountcode,uniqueid,userfield",
    ),
    "freeswitch, 15 columns": Form(
        '"Desk","{a}","{b}","default","{t}","{t}","{t}","{d}","{d}","NORMAL_CLEARING",'
        '"0a1b2c3d-0000-4000-8000-0{a}","0a1b2c3d-0000-4000-8000-0{b}","","PCMA","PCMA"',
        "--format=freeswitch",
    ),
    "kamailio, 5 columns": Form("{epoch}|{epoch}|{d}.250000|{a}|{b}", "--format=kamailio"),
    "avaya-smdr, 30 columns": Form(
        "{when:%Y/%m/%d %T},00:{when:%M:%S},4,{a},I,{b},{b},,0,{epoch},0,E201,Desk,T9001,Line 1.1,"
        "0,0" + "," * 13,
        "--format=avaya-smdr",
    ),
    "cucm, 129 columns": Form(
        '{epoch},"{a}","{b}",{d}' + ',0,"",16,0,""' * 20 + ',0,"",{epoch},0,"SEP0011AABBCCDD"' * 5,
        "--format=cucm",
        CUCM_PARTS + "".join(f",origMediaField_{i}" for i in range(125)),
    ),
    "twilio, 21 keys": Form(twilio, "--format=twilio"),
}


def parsing(scratch: Path, args: argparse.Namespace) -> list[list[str]]:
    path = scratch / "form"

    def dry_run(name: str, calls: int, options: str = "", program: str = CALLLOG) -> list[str]:
        command = ["taskset", "-c", "0", program, "replay", "--dry-run", "--timezone=UTC", path]
        usage = timed([*command, *options.split()])
        if args.cpu_time:
            usage.seconds = usage.cpu
        return row(f"dry run, {name}", calls, usage)

    clean = harness.generate(scratch / "clean", DISTINCT_CALLS).read_bytes()
    repeats = max(args.count // DISTINCT_CALLS, 1)
    count = repeats * DISTINCT_CALLS
    path.write_bytes(clean * repeats * 10)
    rows = [dry_run("clean", 10 * count)]
    if args.beside:
        rows.append(dry_run(f"clean, by {args.beside}", 10 * count, program=args.beside))
    path.write_bytes(gzip.compress(clean, compresslevel=1) * repeats)
    rows.append(dry_run("gzip", count))

    calls = []
    for a, b, t, d in (line.split(",") for line in clean.decode().splitlines()):
        when = datetime.fromisoformat(t).replace(tzinfo=UTC)
        epoch = int(when.timestamp())
        calls.append({"a": a, "b": b, "t": t, "d": int(d), "when": when, "epoch": epoch})
    for name, form in FORMS.items():
        if args.only in name:
            write = form.line.format if isinstance(form.line, str) else form.line
            lines = "".join(write(**call) + "\n" for call in calls).encode(form.encoding)
            path.write_bytes(f"{form.header}\n".encode() + lines * repeats)
            rows.append(dry_run(name, count, form.options))
    return rows


def embedded(scratch: Path, calls: Path, count: int) -> list[list[str]]:
    where = ["--store", str(scratch / "store")]
    rows = [
        row("replay, embedded (one run)", count, measure([CALLLOG, "replay", calls, *where])),
        *harness.look_up_rows("embedded", calls, where),
        *(
            row(f"{tool}, embedded", count, timed([CALLLOG, tool, *where]))
            for tool in ("export", "verify")
        ),
    ]
    shutil.rmtree(scratch / "store")
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=500_000, help="records of each form")
    parser.add_argument("--only", default="", help="the forms whose name has this text")
    parser.add_argument("--beside", help="another build of calllog, to read the clean lines too")
    parser.add_argument("--cpu-time", action="store_true", help="for dry runs on a busy machine")
    sizes = [1_000_000, 10_000_000]
    parser.add_argument("--embedded", type=int, nargs="*", default=sizes, help="sizes of a store")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        rows = parsing(scratch, args)
        for count in args.embedded:
            rows += embedded(scratch, harness.generate(scratch / unique("calls"), count), count)
    harness.print_table("Whole processes, medians", harness.ROW_HEADER, rows)


if __name__ == "__main__":
    main()
