"""A stand-in for an OpenAI-compatible server, on the loopback address."""

import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread
from types import SimpleNamespace

KEY = "sk-made-up-for-this-test"
USAGE = {"prompt_tokens": 11, "completion_tokens": 7}


def sends(body, status=200, headers=None, missing_bytes=0):
    content = body if isinstance(body, bytes) else json.dumps(body).encode()

    def act(handler):
        handler.send_response(status)
        length = len(content) + missing_bytes
        for name, value in {"Content-Type": "application/json", "Content-Length": length}.items():
            handler.send_header(name, value)
        for name, value in (headers or {}).items():
            handler.send_header(name, value)
        handler.end_headers()
        handler.wfile.write(content)

    return act


def answers(text="an answer", finish_reason="stop", usage=USAGE):
    choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": finish_reason}
    return sends({"choices": [choice], "usage": usage and {**usage, "total_tokens": 18}})


def refuses(status, message="No", **headers):
    return sends({"error": {"message": message}}, status, {"Retry-After": "0.01", **headers})


def stalls(handler):
    handler.server.closing.wait()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(SimpleNamespace(path=self.path, headers=self.headers, body=body))
        (self.server.script.pop(0) if self.server.script else answers())(self)

    def log_message(self, *_):
        pass


@contextmanager
def model_server():
    """It acts out its `script`, a step for each request, and then answers plainly."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.script, server.requests, server.closing = [], [], Event()
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
