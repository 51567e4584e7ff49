import re

import pytest

from tests import model, report_model
from tests.system.test_report import AS_OF, EDGES, report, reported
from tools.stack.servers import ROOT, running_mariadb

JAVA_TABLES = [
    """tb_contacts (id INT AUTO_INCREMENT PRIMARY KEY, telephone VARCHAR(255) NOT NULL,
        name VARCHAR(255) NOT NULL)""",
    "tb_dimension_date (id INT AUTO_INCREMENT PRIMARY KEY, year INT, month INT, day INT)",
    """tb_call (id_date_contact VARCHAR(255) PRIMARY KEY, id_date_dimension INT, id_contact INT,
        call_sum INT NOT NULL, call_duration_sum INT NOT NULL)""",
    "theirs (note TEXT)",
]


@pytest.mark.sanitized
def test_a_rerun_corrects_totals_and_keeps_ids(calllog, sql):
    lines = EDGES + model.calls(3000)
    names = {"1": "Zoë 前台 📞", "2": "O'Brien \\ '); --"}
    calllog.store(lines[:500])
    report(calllog, "--contacts", calllog.write("names", map("\t".join, names.items())))
    assert report_model.read(sql) == report_model.tables(lines[:500], AS_OF, names)
    sql.execute("SELECT * FROM tb_contacts")
    before = set(sql.fetchall())

    calllog.store(lines)
    report(calllog)
    assert report_model.read(sql) == report_model.tables(lines, AS_OF, names)
    sql.execute("SELECT * FROM tb_contacts")
    assert before <= set(sql.fetchall())


def test_an_erased_number_leaves_mysql_and_the_others_keep_their_ids(calllog, sql):
    def contacts():
        sql.execute("SELECT telephone, id, name FROM tb_contacts")
        return {number: rest for number, *rest in sql.fetchall()}

    calllog.store(EDGES)
    names = {"1": "Ada", "2": "Bo", "3": "Cy"}
    named = ["--contacts", calllog.write("names", map("\t".join, names.items()))]
    report(calllog, *named)
    before, dates = contacts(), report_model.read(sql)["tb_dimension_date"]
    calllog("purge", "--number=2", "--yes")
    report(calllog, *named)
    rest = [line for line in EDGES if "2" not in line.split(",")[:2]]
    expected = report_model.tables(rest, AS_OF, names)
    assert reported(calllog) == expected
    assert report_model.read(sql) == expected | {"tb_dimension_date": dates}
    del before["2"]
    assert contacts() == before

    # A number's next subscriber does not get the name of the erased one.
    calllog("purge", "--number=3", "--yes")
    calllog.store(["3,1,2999-01-01 00:00:00,0005"])
    calllog("report")
    assert contacts()["3"] == [before["3"][0], ""]


def test_the_java_pipelines_database_is_taken_over(calllog, sql):
    for table in JAVA_TABLES:
        sql.execute(f"CREATE TABLE {table} ENGINE = MyISAM")
    sql.execute("INSERT INTO tb_contacts VALUES (70, '1', 'Kept é'), (71, '2', '')")
    sql.execute("INSERT INTO tb_dimension_date VALUES (90, 2021, -1, -1)")
    sql.execute("INSERT INTO tb_call VALUES ('90_70', 90, 70, 999, 999)")
    sql.execute("INSERT INTO theirs VALUES ('untouched')")
    calllog.store(EDGES)
    report(calllog, "--contacts", calllog.write("names", ["1\tOther", "2\t📞"]))
    assert report_model.read(sql) == report_model.tables(EDGES, AS_OF, {"1": "Kept é", "2": "📞"})
    sql.execute("SELECT call_sum, note FROM tb_call, theirs WHERE id_date_contact = '90_70'")
    assert sql.fetchall() == ((5, "untouched"),)


def test_a_failure_changes_neither_mysql_nor_the_file(calllog, sql):
    calllog.store(EDGES)
    report(calllog)
    published, file = report_model.read(sql), (calllog.folder / "report.db").read_bytes()
    sql.execute("ALTER TABLE session_steps ADD CHECK (subscribers < 50)")
    calllog.store(model.calls(1000))
    assert "CONSTRAINT" in report(calllog, status=1).stderr
    assert report_model.read(sql) == published
    assert sql.execute("SHOW TABLES LIKE 'calllog%'") == 0
    assert (calllog.folder / "report.db").read_bytes() == file


def test_every_table_has_a_key_and_a_trailing_space_counts(calllog, sql):
    calllog.store(EDGES)
    report(calllog)
    # As the first release made them.
    sql.execute("ALTER TABLE session_steps DROP calllog_row")
    sql.execute("ALTER TABLE portrait CONVERT TO CHARACTER SET utf8mb4 COLLATE utf8mb4_bin")
    lines = ["sip,1,2020-01-01 00:00:00,0005", "sip ,1,2020-01-01 00:00:00,0005"]
    calllog.store([lines[0], lines[1].replace("sip ", '"sip "')])
    report(calllog)
    assert report_model.read(sql) == report_model.tables(EDGES + lines, AS_OF)
    keyed = (
        "SELECT DISTINCT table_name FROM information_schema.statistics WHERE index_name = 'PRIMARY'"
    )
    assert sql.execute(keyed + " AND table_schema = DATABASE()") == sql.execute("SHOW TABLES")


@pytest.mark.parametrize("count", [3000, pytest.param(200_000, marks=pytest.mark.long)])
def test_a_period_replaces_its_months_and_updates_their_years(calllog, sql, count):
    lines = EDGES + model.calls(count, subscribers=count // 10)
    late = [line for line in lines if "2018-03" <= line.split(",")[2] < "2019-07"]
    gone = ["55,56,2018-04-01 10:00:00,0009", "55,56,2018-04-02 10:00:00,0009"]
    calllog.store(list({*lines} - {*late}) + gone + late[:10])
    report(calllog)
    before = report_model.read(sql)
    calllog("purge", "--from=2018-04-01", "--to=2018-04-01", "--yes")
    calllog("purge", "--number=2", "--yes")
    calllog.store(late)
    report(calllog, "--from=2018-03", "--to=2019-06")

    calllog("report", f"--as-of={AS_OF}", env={"CALLLOG_MYSQL": ""})
    after, whole = report_model.read(sql), reported(calllog)
    for table in ("tb_call", "portrait_month"):
        # Only the erased number's peer differs, in months outside the period.
        assert {
            row[0] for row in (after[table] - whole[table]) + (whole[table] - after[table])
        } == {"1"}
    assert {row[0] for row in before["portrait"] - after["portrait"]} == {"2"}
    assert not after["portrait"] - before["portrait"]


def test_a_trigger_is_not_lost_in_silence(calllog, sql):
    calllog.store(EDGES)
    report(calllog)
    sql.execute("CREATE TRIGGER mine BEFORE INSERT ON portrait FOR EACH ROW SET @a = 1")
    assert "trigger or foreign key mine" in report(calllog, status=1).stderr


def test_totals_are_not_published_without_their_ids(calllog, sql):
    calllog.store(EDGES)
    calllog("report", "--copy-workflow=mine")
    toml = calllog.folder / "mine/report.toml"
    toml.write_text(toml.read_text().replace('"tb_contacts", ', "", 1))
    assert "ids of tb_contacts" in report(calllog, "--workflow", toml, status=1).stderr
    assert sql.execute("SHOW TABLES") == 0


def test_refusals_come_before_any_work(calllog, sql):
    calllog.store(EDGES)
    assert "partial totals" in report(calllog, "--from=2019-01-02", status=2).stderr
    said = report(calllog, "--mysql-password=hunter2", status=1).stderr
    assert "Access denied" in said
    assert said.count("\n") == 1
    assert "hunter2" not in said
    said = report(calllog, "--mysql-ca-file=/etc/ssl/certs/ca-certificates.crt", status=1).stderr
    assert "SSL" in said
    assert sql.execute("SHOW TABLES") == 0


def test_the_privileges_in_the_manual_are_enough(calllog):
    grant = re.search(r"GRANT (.*) ON", (ROOT / "docs/security.md").read_text())[1]
    with running_mariadb(rights=grant) as (port, password):
        url = f"--mysql=mysql://calllog:{password}@127.0.0.1:{port}/db_telecom"
        calllog.store(EDGES)
        report(calllog, url, "--contacts", calllog.write("names", ["1\tDesk"]))
        calllog("purge", "--number=2", "--yes")
        report(calllog, url, "--from=2021-01", "--to=2021-01")
        assert "published" in report(calllog, url).stderr
