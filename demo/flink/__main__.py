"""Runs the fraud job on a Flink of its own, and feeds it, until it is stopped. Needs PyFlink: see `install.py`."""

import argparse
import os
import signal
import sys
import threading
from pathlib import Path
from typing import Any

from pyflink.common import Configuration
from pyflink.datastream import StreamExecutionEnvironment

from demo.flink import JOB_NAME, job, payments
from flink_trace import trace

# The connector's jar has its own copy of Kafka's classes, under another name.
_LOGIN_MODULE = "org.apache.flink.kafka.shaded.org.apache.kafka.common.security.plain.PlainLoginModule"
_SASL = {"security.protocol": "SASL_PLAINTEXT", "sasl.mechanism": "PLAIN"}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m demo.flink", description=__doc__)
    parser.add_argument("--bootstrap-server", required=True)
    parser.add_argument("--connector", required=True, type=Path, help="the flink-sql-connector-kafka jar")
    parser.add_argument("--traces", required=True, help="a folder, or kafka://HOST:PORT/TOPIC")
    parser.add_argument("--rest-host", default="127.0.0.1")
    parser.add_argument("--rest-port", default="8082")
    options = parser.parse_args()
    servers, login = options.bootstrap_server, os.environ.get("FRAUD_JOB_LOGIN")

    env = _local_flink(options.connector, options.rest_host, options.rest_port)
    env = trace(env, options.traces, mask=["cvc"], kafka={**_python_client(servers, login), "client.id": JOB_NAME})
    job.build(env, _java_client(servers, login))
    running = env.execute_async(JOB_NAME)

    tills = _python_client(servers, os.environ.get("FRAUD_TILLS_LOGIN"))
    threading.Thread(target=payments.feed, args=[tills], daemon=True).start()
    print(f"{JOB_NAME} is running; Flink is at http://{options.rest_host}:{options.rest_port}", flush=True)
    _wait(running)


def _local_flink(connector: Path, rest_host: str, rest_port: str) -> Any:
    # PyFlink's default for a local job opens ports on every interface.
    os.environ["_python_worker_execution_mode"] = "process"  # noqa: SIM112
    config = Configuration()
    for name, value in {
        "rest.bind-address": rest_host,
        "rest.port": rest_port,
        "jobmanager.bind-host": "127.0.0.1",
        "taskmanager.bind-host": "127.0.0.1",
        "parallelism.default": "1",
        "execution.checkpointing.interval": "10 s",
        "metrics.fetcher.update-interval": "2 s",
        "pipeline.jars": connector.resolve().as_uri(),
        "python.executable": sys.executable,
        "python.pythonpath": str(Path(__file__).resolve().parents[2]),
        "python.operator-chaining.enabled": "false",  # so that Flink counts each operator's records apart
        "python.fn-execution.bundle.time": "200",
    }.items():
        config.set_string(name, value)
    return StreamExecutionEnvironment.get_execution_environment(config)


def _python_client(servers: str, login: str | None) -> dict[str, str]:
    if not login:
        return {"bootstrap.servers": servers}
    user, _, password = login.partition(":")
    return {"bootstrap.servers": servers, **_SASL, "sasl.username": user, "sasl.password": password}


def _java_client(servers: str, login: str | None) -> dict[str, str]:
    if not login:
        return {"bootstrap.servers": servers}
    user, _, password = login.partition(":")
    jaas = f'{_LOGIN_MODULE} required username="{user}" password="{password}";'
    return {"bootstrap.servers": servers, **_SASL, "sasl.jaas.config": jaas}


def _wait(running: Any) -> None:
    stopping = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stopping.set())
    result = running.get_job_execution_result()
    while not stopping.wait(1):
        if result.done():
            result.result()
            return
    running.cancel().result()


if __name__ == "__main__":
    main()
