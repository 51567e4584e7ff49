from collections import Counter

import pytest

from tools.stack.servers import wait_for


def generated(calllog, *options):
    return [line.split(",") for line in calllog("generate", *options).stdout.splitlines()]


@pytest.mark.parametrize("mode", [[], ["--realistic"]])
def test_a_seed_gives_the_same_calls(calllog, mode):
    options = ["--count=2000", "--subscribers=3", "--from=2020-02", "--to=2020-02", *mode]
    calls = generated(calllog, *options, "--seed=5")
    assert calls == generated(calllog, *options, "--seed=5") != generated(calllog, *options)
    assert (
        len({(a, b) for a, b, _, _ in calls if a != b}) == len({tuple(c[:2]) for c in calls}) == 6
    )
    assert {time[:10] for _, _, time, _ in calls} == {f"2020-02-{day:02}" for day in range(1, 30)}


@pytest.mark.sanitized
def test_realistic_calls(calllog):
    period = "2018-03-05 10:30:00", "2018-04-04 10:30:00"
    calls = generated(
        calllog,
        "--realistic",
        "--count=20000",
        "--subscribers=500",
        "--from",
        period[0],
        "--to",
        period[1],
    )
    times = [time for _, _, time, _ in calls]
    assert times == sorted(times)
    assert period[0] <= times[0] <= times[-1] <= period[1]
    hours = Counter(time[11:13] for time in times)
    assert hours["10"] > 10 * hours["03"]
    assert Counter(a for a, *_ in calls).most_common(1)[0][1] > 10 * len(calls) / 500
    assert len({(a, b) for a, b, *_ in calls}) < len(calls) / 2
    unanswered = [i for i, call in enumerate(calls) if call[3] == "0000"]
    assert 0.1 < len(unanswered) / len(calls) < 0.4
    redialled = sum(calls[i][:2] in [c[:2] for c in calls[i + 1 : i + 9]] for i in unanswered)
    assert redialled > len(unanswered) / 3


def test_without_a_count_each_line_is_flushed_until_a_signal(calllog):
    out = calllog.folder / calllog.write("out", ["earlier"])
    calllog.write("names", ["101\tDesk, front", "0 102\tOffice"])
    generator = calllog.start("generate", "--interval=1h", "--contacts=names", "--out=out")
    wait_for(lambda: out.read_text().count("\n") == 2, "the first line")
    generator.stop()
    earlier, call = out.read_text().splitlines()
    assert (earlier, sorted(call.split(",")[:2])) == ("earlier", ["0102", "101"])
