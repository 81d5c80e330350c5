"""An OpenAI-compatible server on loopback, which can be told to misbehave."""

import json
import select
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

DONE = b"data: [DONE]\n\n"


def event(finish_reason=None, **delta):
    choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
    return b"data: %s\n\n" % json.dumps({"choices": [choice]}).encode()


def saying(*pieces):
    usage = b'data: {"choices": [], "usage": {"prompt_tokens": 77}}\n\n'
    words = [event(content=piece) for piece in pieces]
    return [event(role="assistant", content=None), *words, event("stop"), usage, DONE]


class Server(ThreadingHTTPServer):
    """`reply` is the chunks of the next streams, in which None waits for the caller to hang up."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.host = f"127.0.0.1:{self.server_port}"
        self.address = f"http://{self.host}/v1"
        self.models = [{"id": "big:latest"}]
        self.key = None
        self.reply = saying("Hello.")
        # A status, headers and a body, given in answer to everything.
        self.always = None
        self.headers, self.bodies = [], []
        self.waiting, self.hung_up = threading.Event(), threading.Event()

    def stop(self):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.answer("/v1/models", [json.dumps({"data": self.server.models}).encode()], None)

    def do_POST(self):
        self.server.bodies.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.answer("/v1/chat/completions", self.server.reply, self.server.key)

    def answer(self, path, chunks, key):
        self.server.headers.append(self.headers)
        status, headers = 200, {}
        if self.server.always:
            status, headers, chunks = self.server.always
        elif self.path != path:
            status, chunks = 404, [b"404 page not found"]
        elif key and self.headers["Authorization"] != f"Bearer {key}":
            status, chunks = 401, [b'{"error": {"message": "Invalid API Key"}}']
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        with suppress(ConnectionError):
            for chunk in chunks:
                if chunk is None:
                    self.server.waiting.set()
                    if select.select([self.connection], [], [], 20)[0]:
                        self.server.hung_up.set()
                    return
                self.wfile.write(chunk)

    def log_message(self, *_):
        pass


@contextmanager
def serving():
    server = Server()
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    try:
        yield server
    finally:
        server.stop()
