"""OpenLineage events accepted per second, beside an empty FastAPI route that only reads the body.

Each server is one process, and gets the same events, one to a request, over connections that are kept open. The rate
per CPU-second is the server's own, so it holds on a busy machine too.
"""

import argparse
import asyncio
import json
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx
from fastapi import FastAPI, Request, Response

from demo.local.process import LOOPBACK, free_port
from kafka_lineage.times import format_time
from testbed.brokers import new_broker
from testbed.openlineage import dataset, event, schema, topic
from testbed.pipeline import cpu_seconds

CONNECTIONS = 64
JOBS = 50
empty = FastAPI()


@empty.post("/api/v1/lineage")
async def read_body(request: Request) -> Response:
    await request.body()
    return Response()


def requests(count: int) -> list[bytes]:
    """A start and an end for each run, of jobs that read two datasets and write one, each of ten columns."""
    made, began, columns = [], int(time.time() * 1000) - count, schema(*(f"column_{n}" for n in range(10)))
    for number in range(count):
        job = number // 2 % JOBS
        sides = [topic(f"in-{job}", schema=columns), dataset("shop.public.rates", schema=columns)]
        sent = event(("START", "COMPLETE")[number % 2], sides, [dataset(f"shop.public.out_{job}", schema=columns)])
        sent |= {"eventTime": format_time(began + number), "run": {"runId": str(uuid.UUID(int=number // 2))}}
        body = json.dumps(sent | {"job": {"namespace": "batch", "name": f"job-{job}"}}).encode()
        head = "POST /api/v1/lineage HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
        made.append(f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body)
    return made


async def post_all(port: int, waiting: Iterator[bytes]) -> None:
    async def connection() -> None:
        reader, writer = await asyncio.open_connection(LOOPBACK, port)
        for request in waiting:
            writer.write(request)
            head = await reader.readuntil(b"\r\n\r\n")
            if not head.startswith(b"HTTP/1.1 200"):
                raise SystemExit(head.decode())
            await reader.readexactly(int(head.partition(b"content-length: ")[2].partition(b"\r")[0]))
        writer.close()

    await asyncio.gather(*(connection() for _ in range(CONNECTIONS)))


@contextmanager
def server(*arguments: str) -> Iterator[tuple[int, int]]:
    port = free_port()
    with subprocess.Popen(
        [sys.executable, "-m", *arguments, "--port", str(port)], stderr=subprocess.DEVNULL
    ) as process:
        try:
            while process.poll() is None:
                try:
                    httpx.get(f"http://{LOOPBACK}:{port}/readyz", timeout=60, trust_env=False)
                    break
                except httpx.TransportError:
                    time.sleep(0.2)
            yield port, process.pid
        finally:
            process.terminate()


def measure(sent: list[bytes], *arguments: str) -> tuple[float, float]:
    warm_up, rest = sent[: len(sent) // 10], sent[len(sent) // 10 :]
    with server(*arguments) as (port, pid):
        asyncio.run(post_all(port, iter(warm_up)))
        began, used = time.perf_counter(), cpu_seconds(pid)
        asyncio.run(post_all(port, iter(rest)))
        return len(rest) / (time.perf_counter() - began), len(rest) / (cpu_seconds(pid) - used)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--no-broker", action="store_true")
    options = parser.parse_args()
    sent = requests(6000 if options.quick else 40_000)
    rates = {"Empty FastAPI route": measure(sent, "uvicorn", "benchmarks.intake:empty", "--no-access-log")}
    with tempfile.TemporaryDirectory() as folder:
        if not options.no_broker:
            with new_broker(Path(folder, "broker")) as broker:
                rates["To Kafka (`api`)"] = measure(
                    sent, "kafka_lineage", "api", "--bootstrap-server", broker.bootstrap
                )
        rates["To disk, and into the graph (`serve --data-dir`)"] = measure(
            sent, "kafka_lineage", "serve", "--data-dir", folder
        )
    base = rates["Empty FastAPI route"]
    print(f"{len(sent):,} events of {len(sent[0]):,} bytes, over {CONNECTIONS} connections\n")
    print("| Server | Events/s | Of the empty route | Per CPU-second | Of the empty route |\n|---|--:|--:|--:|--:|")
    for name, (wall, cpu) in rates.items():
        print(f"| {name} | {wall:,.0f} | {wall / base[0]:.2f} | {cpu:,.0f} | {cpu / base[1]:.2f} |")


if __name__ == "__main__":
    main()
