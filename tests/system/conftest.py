import contextlib
import os

import pymysql
import pytest

from tests.system.programs import Calllog, Job
from tests.system.proxies import FaultyProxy
from tests.system.scheduling import BY_RPC
from tests.system.secure_table import SecureTable
from tools.stack.cluster import running_cluster
from tools.stack.servers import free_port, running_mariadb, unique
from tools.stack.spark_cluster import run_spark_script, running_spark

# These JVMs live for seconds or minutes, so optimizing their classes does not pay.
QUICK_JAVA = "-XX:TieredStopAtLevel=1 -XX:-UsePerfData"


def pytest_configure():
    os.environ.setdefault("JDK_JAVA_OPTIONS", QUICK_JAVA)
    os.environ.setdefault("HBASE_HEAP", "2g")
    os.environ.setdefault("HBASE_MSLAB", "false")  # it allocates 2 MiB for each small store


@pytest.fixture(scope="session")
def mariadb():
    # Like many older servers, it ignores the character set that a client connects with.
    options = ["--skip-character-set-client-handshake", "--character-set-server=gbk"]
    with running_mariadb(*options) as server:
        yield server


@pytest.fixture
def calllog(request, tmp_path):
    program = Calllog(tmp_path, getattr(request, "param", "release"))
    yield program
    program.kill_all()


@pytest.fixture
def job(request, stack, calllog):
    return Job(stack, calllog, stack.rpc if getattr(request, "param", "") == "rpc" else None)


@pytest.fixture
def embedded_job(stack, calllog):
    return Job(stack, calllog, store="store")


def store_of(request):
    if request.param == "embedded":
        return "store"
    stack = request.getfixturevalue("stack")
    return stack.rpc if request.param == "rpc" else stack.store


@pytest.fixture(params=["embedded", "hbase", BY_RPC])
def either_job(request, stack, calllog):
    return Job(stack, calllog, store_of(request))


@pytest.fixture(params=["embedded", pytest.param("hbase", marks=BY_RPC.marks), BY_RPC])
def where(request):
    """The options that name a fresh table, in each store."""
    return ["--store", store_of(request), "--table", unique("space:table"), "--timezone=UTC"]


@pytest.fixture
def proxy(stack):
    with contextlib.closing(FaultyProxy(stack.port("thrift2"))) as faulty:
        yield faulty


class Gateway:
    def __init__(self, stack, api, flags):
        self.stack, self.api, self.flags = stack, api, flags
        self.name, self.port = unique("gateway"), free_port()
        self.address = f"127.0.0.1:{self.port}"
        scheme = "".join("+" + flag[2:] for flag in flags if flag.startswith("--http"))
        self.store = f"hbase{scheme}://{self.address}"

    def start(self):
        self.stack.start_gateway(self.name, self.api, self.port, *self.flags)

    def signal(self, name):
        self.stack.script("signal", self.name, name)


@pytest.fixture
def gateway(stack):
    """Starts further gateways, which end with the test."""
    started = []

    def start(api="thrift2", *flags):
        started.append(Gateway(stack, api, flags))
        started[-1].start()
        return started[-1]

    yield start
    for each in started:
        each.signal("KILL")


@pytest.fixture(scope="session")
def cluster():
    """It has Kerberos, and none of its servers need run. See tools/stack/cluster."""
    with running_cluster(kerberos=True) as servers:
        yield servers


@pytest.fixture
def brokers(cluster):
    """The cluster with its three brokers up, and without the topics of earlier tests."""
    cluster.up_kafka()
    cluster.delete_own_topics()
    return cluster


@pytest.fixture
def hbase(cluster):
    """The same for HBase, with its first gateway."""
    cluster.up_hbase()
    cluster.drop_own_tables()
    return cluster


@pytest.fixture
def table(hbase, calllog):
    return SecureTable(hbase, calllog)


@pytest.fixture(scope="session")
def spark():
    with running_spark() as servers:
        yield servers


@pytest.fixture
def on_spark(spark, calllog):
    """The options of a report on Spark, whatever an earlier test did to its workers."""
    spark.start_workers()
    calllog.env |= spark.env | {"PATH": f"{spark.home}/bin:{calllog.env['PATH']}"}
    arguments = [*spark.arguments, "--conf=spark.sql.shuffle.partitions=4"]
    return ["--engine=spark", "--warehouse=warehouse", *(f"--spark-arg={x}" for x in arguments)]


@pytest.fixture
def local_spark_options(calllog):
    """The options of a report on Spark in local mode, which needs no master and no workers."""
    home = run_spark_script("home")
    calllog.env |= {"SPARK_LOCAL_IP": "127.0.0.1", "PATH": f"{home}/bin:{calllog.env['PATH']}"}
    arguments = [
        "--master=local[2]",
        f"--jars={run_spark_script('jars')}",
        "--conf=spark.ui.enabled=false",
        "--conf=spark.sql.shuffle.partitions=2",
    ]
    return ["--engine=spark", "--warehouse=warehouse", *(f"--spark-arg={x}" for x in arguments)]


@pytest.fixture
def sql(mariadb, calllog):
    port, password = mariadb
    calllog.env["CALLLOG_MYSQL"] = f"mysql://calllog@127.0.0.1:{port}/db_telecom"
    calllog.env["CALLLOG_MYSQL_PASSWORD"] = f"${{file:{calllog.write('password', [password])}}}"
    login = {"host": "127.0.0.1", "port": port, "user": "calllog", "password": password}
    with pymysql.connect(**login, autocommit=True) as connection:
        cursor = connection.cursor()
        cursor.execute("CREATE OR REPLACE DATABASE db_telecom CHARACTER SET latin1")
        cursor.execute("USE db_telecom")
        yield cursor
