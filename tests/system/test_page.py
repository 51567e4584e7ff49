"""The web page, in headless Chromium."""

import json
import shutil
import subprocess

import pytest
from playwright.sync_api import expect, sync_playwright

from tests import model
from tools.stack.servers import ROOT, wait_for

SCRIPT = "<script>alert(1)</script><img src=x onerror=alert(1)>"
LINES = [
    *(f"101,102,2018-03-{1 + i % 3:02} 10:{i:02}:00,0060" for i in range(60)),
    "103,101,2018-05-01 10:00:00,0120",
    "=1+1,101,2018-05-02 10:00:00,0030",
    "101,102,2017-05-02 10:00:00,0030",
]
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
        )


@pytest.fixture
def page(browser, calllog):
    """Fails the test on a dialog, a script error, a breach of the policy, or an outside request."""
    origin = f"http://{calllog.serve().address}/"
    problems = []
    with browser.new_context(base_url=origin) as context:
        page = context.new_page()
        page.on("dialog", problems.append)
        page.on("pageerror", problems.append)
        page.on("console", lambda said: "Security Policy" in said.text and problems.append(said))
        page.on("request", lambda sent: sent.url.startswith(origin) or problems.append(sent))
        yield page
    assert not problems


@pytest.fixture
def _reported(calllog):
    calllog.store(LINES)
    names = calllog.write("names", ["101\tFront desk", "102\tBack desk", f"103\t{SCRIPT}"])
    calllog("report", "--contacts", names)


def search(page, text):
    page.get_by_role("searchbox").fill(text)
    page.keyboard.press("Enter")


def section(page, title):
    return page.get_by_role("region", name=title)


@pytest.mark.usefixtures("_reported")
def test_search_drill_down_page_and_go_back(page):
    page.goto("/")
    expect(section(page, "Top callers").get_by_role("link").first).to_contain_text("Front desk")
    expect(page.get_by_role("img")).to_have_count(4)
    search(page, "desk")
    page.get_by_role("link", name="Front desk").press("Enter")
    expect(page).to_have_url("/?number=101&period=2018")
    expect(section(page, "Portrait")).to_contain_text("2017-05-02")

    chart = section(page, "Calls by month").get_by_role("img")
    march = chart.evaluate(
        "canvas => Chart.getChart(canvas).getDatasetMeta(0).data[2].getCenterPoint()"
    )
    chart.click(position=march)
    expect(section(page, "Calls by day")).to_be_visible()
    calls = section(page, "Call list")
    for shown in ("1 to 25", "26 to 50"):
        expect(calls).to_contain_text(f"{shown} of 60")
        calls.get_by_role("link", name="Next").click()
    expect(calls.get_by_role("row")).to_have_count(11)
    expect(calls).to_be_focused()
    page.go_back()
    expect(calls).to_contain_text("26 to 50 of 60")
    expect(calls.get_by_role("link", name="Next")).to_be_focused()
    expect(calls.get_by_role("link", name="Next")).to_be_in_viewport()
    calls.get_by_role("link", name="Previous").click()
    expect(calls).to_contain_text("1 to 25 of 60")

    page.get_by_role("link", name="2", exact=True).click()
    expect(calls).to_contain_text("1 to 20 of 20")
    section(page, "Closest peers").get_by_role("link", name="Back desk").click()
    expect(page).to_have_url("/?number=102&period=2018-03-02")
    page.get_by_role("link", name="Previous day").click()
    expect(calls).to_contain_text("2018-03-01")


@pytest.mark.usefixtures("_reported")
def test_filters_exact_times_and_a_peers_day(page):
    calls = section(page, "Call list")
    page.goto("/?number=101&from=2018-03-03 10:50&to=2018-05-01")
    expect(calls).to_contain_text("1 to 5 of 5")
    expect(page.get_by_role("main")).to_contain_text("Made, 4 calls0:04:00Received, 1 call0:02:00")
    expect(page.get_by_role("main")).to_contain_text("Times are in UTC")
    page.get_by_label("Direction").select_option("Received")
    page.get_by_label("Peer", exact=True).fill("103")
    page.get_by_role("button", name="Filter").click()
    expect(calls).to_contain_text("1 to 1 of 1")
    calls.get_by_role("link", name="103").click()
    expect(page).to_have_url("/?number=103&period=2018-05-01")


@pytest.mark.usefixtures("_reported")
def test_the_overview_is_live_and_shows_days_without_calls(page, calllog):
    calllog.store(["555,101,2019-01-01 10:00:00,0020"])
    newest = section(page, "Newest calls").get_by_role("row").nth(1)

    def shown():
        page.goto("/")
        return "555" in newest.inner_text()

    wait_for(shown, "the new call")
    chart = section(page, "Calls by day")
    chart.get_by_text("Show as a table").press("Enter")
    expect(chart.get_by_role("row", name="2018-04-15")).to_have_text("2018-04-150")


def test_the_report_says_what_it_does_not_cover(page, calllog):
    calllog.store(LINES)
    calllog("report", "--from=2018-05", "--to=2018-05")
    page.goto("/?number=101")
    expect(section(page, "Portrait")).to_contain_text("only the calls from 2018-05-01")
    calllog(
        "report", "--workflow", ROOT / "examples/peer-portrait/workflow.toml", "--out=report.db"
    )
    page.goto("/")
    expect(page.get_by_role("main")).to_contain_text("made by another workflow")
    advice = page.get_by_role("code").inner_text()
    subprocess.run(advice, shell=True, cwd="/", env=calllog.env, check=True)
    page.reload()
    expect(section(page, "Top callers")).to_be_visible()


def test_each_failure_has_its_own_message(page):
    for reply, message in [
        ({"status": 502, "body": "<html>"}, "status 502"),
        ({"status": 504, "body": "<html>"}, "stopped waiting"),
        ({"status": 401, "body": "{}"}, "not signed in"),
        ({"status": 200, "body": '{"report":'}, "cut off"),
    ]:
        page.route("**/api/*", lambda route, _, reply=reply: route.fulfill(**reply))
        page.goto("/")
        expect(page.get_by_role("alert")).to_contain_text(message)

    page.unroute_all()
    page.goto("/api/calls.csv?number=101")
    expect(page.get_by_role("heading")).to_have_text("calllog cannot show this")
    page.route("**/api/*", lambda route: None)
    page.clock.install()
    with page.expect_request("**/api/overview*"):
        page.goto("/")
    page.clock.fast_forward("01:01")
    expect(page.get_by_role("alert")).to_contain_text("not answered in 60 seconds")


@pytest.mark.parametrize("width", [320, 390])
def test_a_phone_shows_the_figures_beside_a_long_name(page, calllog, width):
    calllog.store([model.with_fields(line, disposition="NORMAL_CLEARING") for line in LINES])
    calllog("report", "--contacts", calllog.write("names", ["102\t" + "Accounts" * 12]))
    page.set_viewport_size({"width": width, "height": 740})
    page.goto("/?number=101")
    for title in ("Call list", "Closest peers"):
        box = section(page, title).get_by_role("cell").last.bounding_box()
        assert box["x"] + box["width"] <= width
    assert page.get_by_role("searchbox").bounding_box()["width"] > 150


@pytest.mark.usefixtures("_reported")
def test_hostile_names_stay_text_in_the_page_and_the_download(page):
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto("/?number=101&period=2018-05")
    expect(section(page, "Call list")).to_contain_text(SCRIPT)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    with page.expect_download() as download:
        page.get_by_role("link", name="Download CSV").click()
    assert download.value.suggested_filename == "calls_101_2018-05.csv"
    assert download.value.path().read_text().splitlines()[1:] == [
        "101,2018-05-01 10:00:00,in,103,120",
        "101,2018-05-02 10:00:00,in,'=1+1,30",
    ]
    section(page, "Closest peers").get_by_role("link", name="=1+1").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("=1+1")
    search(page, "<b>" + SCRIPT)
    expect(page.get_by_role("main")).to_contain_text(f"No number or name matches “<b>{SCRIPT}”")
    expect(page.get_by_role("searchbox")).to_have_value("<b>" + SCRIPT)


@pytest.mark.usefixtures("_reported")
def test_a_purged_number_leaves_the_page(page, calllog):
    main = page.get_by_role("main")
    page.goto("/?number=103")
    expect(section(page, "Portrait")).to_contain_text("0:02:00 on 1 dayEffective")
    calllog("purge", "--number=103", "--yes")

    def gone():
        page.reload()
        expect(main).not_to_have_attribute("aria-busy", "true")
        return "No calls in 2018" in main.inner_text()

    wait_for(gone, "the number to vanish")
    expect(page.get_by_role("heading", level=1)).to_have_text("103")
    for address, title in {"/": "Top callers", "/?number=101": "Closest peers"}.items():
        page.goto(address)
        expect(section(page, title)).to_contain_text("desk")
        expect(section(page, title)).not_to_contain_text("103")
    search(page, "script")
    expect(main).to_contain_text("No number or name matches")


def test_further_fields_stay_text_and_other_spellings_are_named(page, calllog):
    call = {"caller": "+493023125001", "callee": "110", "time": "2024-03-05 10:00:00"}
    fields = {"duration": 0, "disposition": "BUSY", "call_id": "a", SCRIPT: SCRIPT}
    onward = call | fields | {"caller": "110", "callee": "201", "disposition": "ANSWERED"}
    calllog.store([json.dumps(onward), json.dumps(onward | {"callee": "202", "call_id": "b"})])
    calllog.store([json.dumps(call | fields), "03023125001,110,2023-03-05 10:00:00,5"])
    page.goto("/?number=%2B493023125001")
    calls = section(page, "Call list")
    calls.get_by_text("BUSY").first.click()
    expect(calls.get_by_role("definition").first).to_have_text(SCRIPT)
    expect(calls.get_by_role("table").nth(1).get_by_role("link")).to_have_text(["110", "201"])
    page.get_by_role("alert").get_by_role("link", name="03023125001").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("03023125001")
    expect(calls).to_contain_text("2023-03-05")


def test_without_a_table_a_report_or_calls(page, calllog):
    main = page.get_by_role("main")
    page.goto("/?number=101")
    expect(page.get_by_role("alert")).to_contain_text("cannot be read now: there is no table")
    page.goto("/")
    expect(page.get_by_role("alert")).to_contain_text("there is no table")
    calllog("init")
    page.goto("/")
    expect(main).to_contain_text("holds no calls yet")
    calllog.store(LINES)
    wait_for(lambda: page.request.get("/api/overview").json()["newest"]["calls"], "the calls")
    page.goto("/")
    expect(main).to_contain_text("Run calllog report")
    search(page, "1 0-1")
    expect(section(page, "Minutes by month").first).to_be_visible()
    expect(section(page, "Portrait")).to_contain_text("Run calllog report")
    for address, message in {
        "/?number=999": "No call to or from this number",
        "/?number=101&period=2018-04": "No calls in April 2018.",
        "/?number=101&period=2018-13": "not a date",
    }.items():
        page.goto(address)
        expect(main).to_contain_text(message)
