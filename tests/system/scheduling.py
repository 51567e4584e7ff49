"""A pytest plugin that derives markers and variants, and assigns the tests to xdist workers."""

import pytest

LONG = pytest.mark.long
BY_RPC = pytest.param("rpc", marks=[pytest.mark.java, LONG])

# Fixtures that are expensive to start. All tests that use one run on the same worker.
SINGLE_WORKER_FIXTURES = ["cluster", "spark", "local_spark_options", "mariadb", "browser"]


def pytest_generate_tests(metafunc):
    has_marker = metafunc.definition.get_closest_marker
    variants = []
    if has_marker("sanitized"):
        marks = [pytest.mark.sanitizer, LONG]
        variants += [pytest.param(name, marks=marks) for name in ("asan", "tsan")]
    if has_marker("kafka_client"):
        variants.append(pytest.param("librdkafka-2.8", marks=LONG))
    if variants:
        metafunc.parametrize("calllog", ["release", *variants], indirect=True)
    if has_marker("rpc_too"):
        metafunc.parametrize("job", ["gateway", BY_RPC], indirect=True)


def get_worker_group(item):
    if item.get_closest_marker("exclusive"):
        return "exclusive"
    return next((name for name in SINGLE_WORKER_FIXTURES if name in item.fixturenames), None)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"stack", "spark", "cluster"} & set(item.fixturenames):
            item.add_marker("java")
        if {"mariadb", "browser"} & set(item.fixturenames):
            item.add_marker("slow")
        if group := get_worker_group(item):
            item.add_marker(pytest.mark.xdist_group(group))
    # xdist starts with the groups. The tests that need no server keep the other workers busy while
    # the stack starts and the exclusive tests hold its lock.
    items.sort(key=lambda item: item.get_closest_marker("java") is not None)
