"""Kafka on three brokers."""

import pytest

from tests.system.programs import Job


@pytest.mark.kafka_client
@pytest.mark.long
def test_the_loss_of_a_leader_loses_no_call(brokers, calllog):
    job = Job(brokers, calllog, store="store")
    job.send(600)
    consumer = job.start()
    consumer.until_stored(600)
    brokers.signal("KILL", brokers.leader(job.name))
    job.send(600)
    job.finish(consumer)
