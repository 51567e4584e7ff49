"""The alert rules and the dashboard, on a real Prometheus."""

import json
import re
import subprocess
from urllib.parse import quote

from tools.stack.servers import CACHE, ROOT, TIED_TO_US, fetch, free_port, wait_for

PROGRAMS = CACHE / "prometheus/usr/bin"

# A series in promtool's notation, with a value for each minute, and the one alert that it fires.
UP = 'up{job="consumer"}'
HEALTHY = {UP: "1x20", "calllog_ready": "1x20", "calllog_lag_records": "5x20"}
SYMPTOMS = [
    ({}, None),
    ({UP: "0x20"}, "NoConsumer"),
    ({"calllog_ready": "0x20"}, "NotReady"),
    ({"calllog_lost_offsets_total": "1x20"}, "CallsLost"),
    ({"calllog_rewinds_total": "1x20"}, "LogChanged"),
    ({"calllog_retries_total": "0+9x20"}, "WritesFailing"),
    ({"calllog_commit_failures_total": "0+9x20"}, "WritesFailing"),
    ({"calllog_lag_records": "0+900x20"}, "LagGrowing"),
    ({"calllog_dead_letters_total": "0+1x20"}, "DeadLetters"),
]


def test_each_alert_fires_on_its_symptom_alone(tmp_path):
    def case(series, alert):
        firing = {
            "expr": 'count by (alertname) (ALERTS{alertstate="firing"})',
            "eval_time": "20m",
            "exp_samples": [{"labels": f'{{alertname="{alert}"}}', "value": 1}] if alert else [],
        }
        inputs = [{"series": name, "values": values} for name, values in (HEALTHY | series).items()]
        return {"interval": "1m", "input_series": inputs, "promql_expr_test": [firing]}

    rules = ROOT / "docker/alerts.yml"
    assert set(re.findall(r"alert: (\w+)", rules.read_text())) == {a for _, a in SYMPTOMS if a}
    suite = {"rule_files": [str(rules)], "tests": [case(*each) for each in SYMPTOMS]}
    (tmp_path / "suite.yml").write_text(json.dumps(suite))
    subprocess.run([PROGRAMS / "promtool", "test", "rules", tmp_path / "suite.yml"], check=True)


def test_each_query_of_the_dashboard_finds_a_consumers_metrics(embedded_job, tmp_path):
    consumer = embedded_job.start().until_ready()
    embedded_job.send(100)
    scrape = {"job_name": "consumer", "static_configs": [{"targets": [consumer.address]}]}
    config = {"global": {"scrape_interval": "200ms"}, "scrape_configs": [scrape]}
    (tmp_path / "prometheus.yml").write_text(json.dumps(config))
    address = f"127.0.0.1:{free_port()}"
    files = [f"--config.file={tmp_path}/prometheus.yml", f"--storage.tsdb.path={tmp_path}/series"]
    command = [*TIED_TO_US, PROGRAMS / "prometheus", *files, f"--web.listen-address={address}"]

    def answered(query):
        status, text = fetch(address, "/api/v1/query?query=" + quote(query))
        assert status in (0, 200, 503), text
        return status == 200 and json.loads(text)["data"]["result"]

    panels = json.loads((ROOT / "docker/dashboard.json").read_text())["panels"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as prometheus:
        try:
            for query in (target["expr"] for panel in panels for target in panel["targets"]):
                wait_for(lambda query=query: answered(query), query, seconds=60)
        finally:
            prometheus.kill()
