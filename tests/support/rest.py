"""A small HTTP server on loopback that stands in for a REST API, and a way to poll it."""

import asyncio
import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from kafka_lineage.facts import FactSet
from kafka_lineage.facts.polls import differences, health


class RestServer:
    """`answer(path, body)` gives JSON, or a status and JSON. It may wait on `released`, which is set at the end."""

    def __init__(self, answer):
        self.answer = answer
        self.requests = []
        self.headers = []
        self.reply_headers = {}
        self.released = threading.Event()
        outer = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
                outer.requests.append(self.path)
                outer.headers.append(self.headers)
                reply = outer.answer(self.path, body)
                status, reply = reply if isinstance(reply, tuple) else (200, reply)
                data = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
                with contextlib.suppress(ConnectionError):
                    self.send_response(status)
                    self.send_header("Content-Length", str(len(data)))
                    for name, value in outer.reply_headers.items():
                        self.send_header(name, value)
                    self.end_headers()
                    self.wfile.write(data)

            do_POST = do_GET

            def log_message(self, *_):
                pass

        class Server(ThreadingHTTPServer):
            request_queue_size = 64

        self._server = Server(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.released.set()
        self._server.shutdown()
        self._server.server_close()


class Polling:
    """Polls a collector on demand, a second apart by its clock, and keeps the facts as the server would."""

    def __init__(self, collector, facts=None, now=1_767_600_000_000):
        self.collector = collector
        self.facts = FactSet() if facts is None else facts
        self.now = now
        self._runner = asyncio.Runner()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._runner.run(self.collector.close())
        self._runner.close()

    def poll(self):
        """Gives the statements that changed."""
        self.now += 1000
        poll = self._runner.run(self.collector.poll(self.facts, self.now))
        self.warnings = poll.warnings
        changes = differences(self.facts, self.collector.source, poll, self.now)
        self.facts.add_all([*changes, health(self.collector.source, self.now, None, poll.warnings)])
        return changes

    def current(self, aspect):
        return {s.key.subject: s.value for s in self.facts.statements(aspect) if s.value is not None}
