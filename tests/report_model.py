"""The report's tables, computed naively from docs/reports.md, with numbers and dates for ids."""

from collections import Counter, defaultdict
from datetime import datetime, timedelta

# How to read each table in that form, from SQLite or MySQL.
QUERIES = {
    "tb_contacts": "SELECT telephone, name FROM tb_contacts",
    "tb_dimension_date": "SELECT year, month, day FROM tb_dimension_date",
    "tb_call": """SELECT telephone, year, month, day, call_sum, call_duration_sum FROM tb_call
        JOIN tb_contacts c ON c.id = id_contact
        JOIN tb_dimension_date d ON d.id = id_date_dimension""",
    "tb_intimacy": """SELECT a.telephone, intimacy_rank, b.telephone,
        call_count, call_duration_count FROM tb_intimacy
        JOIN tb_contacts a ON a.id = id_contact1 JOIN tb_contacts b ON b.id = id_contact2""",
} | {
    name: f"SELECT * FROM {name}"
    for name in ("portrait", "portrait_week", "portrait_month", "top_callers", "session_steps")
}


def parse(lines):
    """The call of each distinct record. What follows the duration is its further fields."""
    fields = (line.split(",") for line in lines)
    records = {(a, b, datetime.fromisoformat(t), int(s), *rest) for a, b, t, s, *rest in fields}
    return [record[:4] for record in records]


def views(calls):
    for caller, callee, time, seconds in calls:
        for owner, peer in {(caller, callee), (callee, caller)}:
            yield owner, peer, time.date(), seconds


def grouped(pairs):
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return groups


def ranked(groups, most):
    parties = [party for party in groups if party != "anonymous"]
    parties.sort(key=lambda party: (-sum(groups[party]), len(party), party))
    return [(i, p, len(groups[p]), sum(groups[p])) for i, p in enumerate(parties[:most], 1)]


def totals_by_day(entries):
    return sorted((day, sum(each)) for day, each in grouped(entries).items())


def effective_totals(days):
    seconds = [total for _, total in days if total >= 5]
    return sum(seconds), len(seconds), sum(seconds) / len(seconds) if seconds else None


def portrait(days, as_of):
    effective = [(str(day), total) for day, total in days if total >= 5]
    last, previous, *_ = [*reversed(effective), (None, None), (None, None)]
    longest = max(effective, key=lambda each: each[1], default=(None, None))
    last7 = effective_totals([(day, total) for day, total in days if 1 <= (as_of - day).days <= 7])
    return (
        *(sum(total for _, total in days), len(days), *effective_totals(days)),
        *(str(days[0][0]), str(days[-1][0]), *last, *previous, *longest, *last7[:2]),
    )


def by_period(daily, pattern):
    groups = grouped(
        ((owner, day.strftime(pattern)), (day, total))
        for owner, days in daily.items()
        for day, total in days
        if total >= 5
    )
    return [(*key, *effective_totals(d), str(d[0][0]), str(d[-1][0])) for key, d in groups.items()]


def steps(made):
    count, last = 0, None
    for time, _, seconds in sorted(made):
        if last and time - last > timedelta(minutes=30):
            count = 0
        if seconds >= 5:
            return count
        count, last = count + 1, time
    return None


def tables(lines, as_of, names=None):
    calls = [call for call in parse(lines) if call[2].date() <= as_of]
    own = grouped((owner, rest) for owner, *rest in views(calls))
    daily = {owner: totals_by_day((day, s) for _, day, s in rest) for owner, rest in own.items()}
    totals = grouped(
        ((owner, day.year, *part), seconds)
        for owner, _, day, seconds in views(calls)
        for part in ((-1, -1), (day.month, -1), (day.month, day.day))
    )
    made = grouped((caller, (time, callee, seconds)) for caller, callee, time, seconds in calls)
    made.pop("anonymous", None)
    computed = {
        "tb_contacts": [(owner, (names or {}).get(owner, "")) for owner in own],
        "tb_dimension_date": {key[1:] for key in totals},
        "tb_call": [(*key, len(each), sum(each)) for key, each in totals.items()],
        "tb_intimacy": [
            (owner, *row)
            for owner, rest in own.items()
            for row in ranked(grouped((peer, seconds) for peer, _, seconds in rest), 10)
            if owner != "anonymous"
        ],
        "portrait": [(owner, *portrait(days, as_of)) for owner, days in daily.items()],
        "portrait_week": by_period(daily, "%G-W%V"),
        "portrait_month": by_period(daily, "%Y-%m"),
        "top_callers": ranked(grouped((call[0], call[3]) for call in calls), 100),
        "session_steps": Counter(map(steps, made.values())).items(),
    }
    return {name: Counter(rows) for name, rows in computed.items()}


def read(cursor):
    found = {}
    for name, query in QUERIES.items():
        cursor.execute(query)
        found[name] = Counter(cursor.fetchall())
    cursor.execute("SELECT id_date_contact, id_date_dimension, id_contact FROM tb_call")
    assert all(key == f"{date}_{contact}" for key, date, contact in cursor.fetchall())
    return found
