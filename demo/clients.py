"""The demo's Python clients: `python -m demo.clients --bootstrap-server HOST:PORT`.

They keep librdkafka's default client id, as most real ones do. With `--visit TOPIC`, it reads as the visitor instead.
"""

import argparse
import json
import signal
import threading
from collections.abc import Callable
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from typing import Any

from confluent_kafka import Consumer, Producer

from demo import scenario
from demo.scenario import Application

LARGE_VALUE = 500_000


def sign_in(bootstrap: str, user: str) -> dict[str, Any]:
    return {
        "bootstrap.servers": bootstrap,
        "security.protocol": "SASL_PLAINTEXT",
        "sasl.mechanism": "PLAIN",
        "sasl.username": user,
        "sasl.password": scenario.PASSWORDS[user],
    }


def is_large(record: bytes) -> bool:
    try:
        trade = json.loads(record)
        return bool(trade["quantity"] * trade["price"] >= LARGE_VALUE)
    except (ValueError, KeyError, TypeError):
        return False


def consume(bootstrap: str, application: Application, stop: threading.Event, handle: Callable[[bytes], object]) -> None:
    consumer = Consumer(
        sign_in(bootstrap, application.name)
        | {"group.id": application.name, "auto.offset.reset": "earliest", "session.timeout.ms": 10_000}
    )
    consumer.subscribe(list(application.reads))
    try:
        while not stop.is_set():
            message = consumer.poll(0.5)
            if message is not None and not message.error():
                handle(message.value() or b"")
    finally:
        consumer.close()


def run(bootstrap: str, application: Application, stop: threading.Event) -> None:
    """Reads its topics, and passes large trades on to those that it writes."""
    producer = Producer(sign_in(bootstrap, application.name)) if application.writes else None

    def pass_on(record: bytes) -> None:
        if producer is not None and is_large(record):
            for topic in application.writes:
                producer.produce(topic, record)
            producer.poll(0)

    consume(bootstrap, application, stop, pass_on)
    if producer is not None:
        producer.flush(5)


def intrude(bootstrap: str, stop: threading.Event) -> None:
    intruder = scenario.INTRUDER
    producer = Producer(sign_in(bootstrap, intruder.name))
    while not stop.is_set():
        for topic in intruder.writes:
            producer.produce(topic, b"{}", on_delivery=lambda error, _: print(f"{intruder.name}: {error}", flush=True))
        producer.flush(2)
        stop.wait(15)


def main() -> None:
    parser = argparse.ArgumentParser(description="Runs the demo's Python clients.")
    parser.add_argument("--bootstrap-server", default="127.0.0.1:9092")
    parser.add_argument("--visit", choices=scenario.TOPICS, help="print this topic's records, as the user 'visitor'")
    options = parser.parse_args()
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())

    if options.visit:
        visitor = Application(name=scenario.VISITOR, reads=(options.visit,))
        consume(options.bootstrap_server, visitor, stop, lambda record: print(record.decode(errors="replace")))
        return
    with ThreadPoolExecutor(len(scenario.PYTHON_CLIENTS) + 1) as pool:
        clients = [pool.submit(run, options.bootstrap_server, client, stop) for client in scenario.PYTHON_CLIENTS]
        clients.append(pool.submit(intrude, options.bootstrap_server, stop))
        wait(clients, return_when=FIRST_EXCEPTION)
        stop.set()
        for client in clients:
            client.result()


if __name__ == "__main__":
    main()
