"""A pytest plugin that gives all xdist workers one Kafka and one HBase.

A test holds a shared lock on the stack, or an exclusive lock if it has the marker `exclusive`.
Its tables and topics are deleted when it ends, so no test depends on the tests before it.
"""

import fcntl
import os
from contextlib import ExitStack

import pytest

from tools.stack.servers import Stack, reserve_stack, running_stack

LOCKED_STACK = pytest.StashKey[Stack]()
LOCK_FILE = pytest.StashKey[int]()


def pytest_configure(config):
    if hasattr(config, "workerinput"):
        return
    # The workers inherit these variables. The first one that needs the servers starts them.
    exit_stack = ExitStack()
    config.add_cleanup(exit_stack.close)
    stack = exit_stack.enter_context(reserve_stack())
    os.environ.update({name: stack.env[name] for name in ("STACK_DIR", "STACK_PORTS")})


@pytest.fixture(scope="session")
def session_stack():
    with running_stack() as stack:
        yield stack


@pytest.fixture
def stack(request):
    directory = os.environ["STACK_DIR"]
    os.makedirs(directory, exist_ok=True)
    stash = request.config.stash
    if LOCK_FILE not in stash:
        stash[LOCK_FILE] = os.open(directory, os.O_RDONLY)
    exclusive = request.node.get_closest_marker("exclusive")
    fcntl.flock(stash[LOCK_FILE], fcntl.LOCK_EX if exclusive else fcntl.LOCK_SH)
    servers = request.getfixturevalue("session_stack")
    servers.reconnect()  # another worker may have restarted the broker
    request.node.stash[LOCKED_STACK] = servers
    return servers


@pytest.hookimpl(wrapper=True)
def pytest_runtest_teardown(item, nextitem):
    """Cleans up after all fixtures, when the test's processes have ended."""
    try:
        return (yield)
    finally:
        try:
            if stack := item.stash.get(LOCKED_STACK, None):
                delete_test_data(stack)
        finally:
            # Consecutive exclusive tests keep the lock; otherwise each would wait for all readers.
            keeps_lock = all(x and x.get_closest_marker("exclusive") for x in (item, nextitem))
            if LOCK_FILE in item.config.stash and not keeps_lock:
                fcntl.flock(item.config.stash[LOCK_FILE], fcntl.LOCK_UN)


def delete_test_data(stack):
    stack.delete_own_topics()
    stack.drop_own_tables()
