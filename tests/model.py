"""The stored format, written again from docs/format.md, independently of the product.

An input line is four fields of CSV, or a JSON object with those four and any further fields.
"""

import hashlib
import json
import random
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

PARTS = ["caller", "callee", "time", "duration"]


def calls(count: int, seed: int = 1, subscribers: int = 200) -> list[str]:
    """Clean input lines, of random calls in 2018."""
    rng = random.Random(seed)
    numbers = [str(rng.randrange(13 * 10**9, 20 * 10**9)) for _ in range(subscribers)]
    start = datetime(2018, 1, 1)
    return [
        f"{rng.choice(numbers)},{rng.choice(numbers)},"
        f"{start + timedelta(seconds=rng.randrange(365 * 86400))},{rng.randrange(1800):04}"
        for _ in range(count)
    ]


def with_fields(call: str, **fields: str) -> str:
    return json.dumps(dict(zip(PARTS, call.split(","), strict=True)) | fields)


def records(count: int, seed: int = 1, subscribers: int = 200) -> list[str]:
    """Input lines, many of the same call. Some are bare, and some differ only in their form."""
    rng = random.Random(seed)
    few = calls(count // 3 + 1, seed, subscribers)
    values = ["", "BUSY", "007", "=1+1", 'a,"b"', "back\\slash", "two\nlines\t", "甲é"]

    def record(call: str) -> str:
        names = rng.sample(["trunk", "cause", "Zone"], rng.randrange(4))
        return with_fields(call, **{name: rng.choice(values) for name in names}) if names else call

    return [record(rng.choice(few)) for _ in range(count)]


def split(line: str) -> tuple[str, str]:
    """The call as CSV, and the further fields in their canonical form."""
    if not line.startswith("{"):
        return line, ""
    fields = json.loads(line)
    call = ",".join(fields.pop(part) for part in PARTS)
    kept = {name: value for name, value in sorted(fields.items()) if value}
    return call, json.dumps(kept, ensure_ascii=False, separators=(",", ":")) if kept else ""


def fields_by_call(lines: Iterable[str]) -> dict[str, set[str]]:
    found: dict[str, set[str]] = defaultdict(set)
    for call, fields in map(split, lines):
        found[call] |= {fields} - {""}
    return found


def distinct(lines: Iterable[str]) -> list[tuple[str, str]]:
    """The records that a table holds after these lines. A bare one is part of any fuller one."""
    by_call = fields_by_call(lines).items()
    return sorted((call, fields) for call, each in by_call for fields in each or [""])


def bucket(owner: str, time: str, buckets: int = 6) -> int:
    digits = owner if owner.isdigit() else "".join(filter(str.isdigit, owner))
    return (int(digits[-4:] or 0) ^ int(time[:4] + time[5:7])) % buckets


def _compact(time: str) -> str:
    return time.replace("-", "").replace(":", "").replace(" ", "")


def _record_cells(family: str, fields: Iterable[str]) -> str:
    cells = (f"#{hashlib.sha256(each.encode()).hexdigest()[:14]}={each}" for each in fields)
    return "".join(f"\t{family}:{cell}" for cell in sorted(cells))


def rows_of(
    call: str, zone: str = "UTC", buckets: int = 6, fields: Iterable[str] = ()
) -> tuple[str, str]:
    """The caller's row and the callee's, as `calllog scan` prints them."""
    caller, callee, time, seconds = call.split(",")
    compact = _compact(time)
    millis = int(datetime.fromisoformat(time).replace(tzinfo=ZoneInfo(zone)).timestamp()) * 1000

    def row(owner: str, peer: str, flag: int, family: str, shown: str) -> str:
        return (
            f"{bucket(owner, time, buckets):02}_{owner}_{compact}_{peer}_{flag}_{seconds}"
            f"{_record_cells(family, fields)}"
            f"\t{family}:build_time={shown}\t{family}:build_time_ts={millis}"
            f"\t{family}:call1={owner}\t{family}:call2={peer}"
            f"\t{family}:duration={seconds}\t{family}:flag={flag}"
        )

    return row(caller, callee, 1, "f1", time), row(callee, caller, 0, "f2", compact)


def lean(row: str) -> str:
    """The row in a table with --cells lean."""
    key, *cells = row.split("\t")
    kept = (cell for cell in cells if cell[3:].startswith(("#", "build_time_ts=")))
    return "\t".join([key, *kept])


def table(lines: Iterable[str], zone: str = "UTC", buckets: int = 6) -> list[str]:
    by_call = fields_by_call(lines).items()
    return sorted(row for call, fields in by_call for row in rows_of(call, zone, buckets, fields))


def time_row(call: str, fields: Iterable[str] = ()) -> str:
    caller, callee, time, seconds = call.split(",")
    key = f"{bucket(caller, time):02}_{_compact(time)}_{caller}_{callee}_{seconds}"
    return key + (_record_cells("t", fields) or "\tt:-=")


def time_view(lines: Iterable[str]) -> list[str]:
    return sorted(time_row(call, fields) for call, fields in fields_by_call(lines).items())


def within(lines: Iterable[str], start: str, end: str) -> list[str]:
    """The lines whose time is at least `start`, and less than `end`."""
    return [line for line in lines if start <= split(line)[0].split(",")[2] < end]


def without(number: str, lines: Iterable[str]) -> list[str]:
    return [line for line in lines if number not in split(line)[0].split(",")[:2]]


def caller_of(line: str) -> str:
    return split(line)[0].partition(",")[0]
