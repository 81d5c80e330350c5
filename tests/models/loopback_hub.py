"""A model hub on the loopback interface, laid out as huggingface.co is, with faults to order."""

import hashlib
import json
import re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

COMMIT = "c0ffee" + "0" * 34
LARGE = (".safetensors", ".gguf")


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.repositories = {}
        self.refused = set()
        self.requests = []
        # For each coming download of a large file, the bytes after which the line drops.
        self.cuts = []
        self.corrupts = False
        self.honours_ranges = True
        self.before_download = lambda: None

    def publish(self, name, files):
        self.repositories[name] = files

    def publish_folder(self, name, folder):
        self.publish(name, {file.name: file.read_bytes() for file in folder.iterdir()})

    @property
    def downloads(self):
        """The offset at which each download of a large file began."""
        return [start for method, path, start in self.requests if path.startswith("/storage/")]

    def handle_error(self, request, client_address):
        """A client that cancels hangs up, which is no error."""


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        start = int(re.sub(r"\D", "", self.headers.get("Range", "0")))
        hub.requests.append((self.command, self.path, start))
        area, name, file = re.fullmatch(
            r"(?:/(api/models|storage|cache))?/([^/]+/[^/]+)/(?:resolve|revision)/\w+/?(.*)",
            self.path,
        ).groups()
        if name in hub.refused or name not in hub.repositories:
            return self.answer(403 if name in hub.refused else 404)
        files = hub.repositories[name]
        if area == "api/models":
            listing = {"sha": COMMIT, "siblings": [{"rfilename": file} for file in files]}
            return self.answer(200, json.dumps(listing).encode())
        data = files[file]
        if area == "storage":
            return self.send_large(data, start if hub.honours_ranges else 0)
        if area == "cache":
            digest = hashlib.sha1(b"blob %d\0%b" % (len(data), data)).hexdigest()
            return self.answer(200, data, {"ETag": f'W/"{digest}"'})
        if not file.endswith(LARGE):
            return self.answer(307, headers={"Location": f"/cache{self.path}"})
        headers = {
            "Location": f"/storage{self.path}",
            "X-Linked-ETag": f'"{hashlib.sha256(data).hexdigest()}"',
            "X-Linked-Size": len(data),
        }
        return self.answer(302, headers=headers)

    do_HEAD = do_GET

    def send_large(self, data, start):
        hub = self.server
        hub.before_download()
        body = data[start:][::-1] if hub.corrupts else data[start:]
        cut = hub.cuts.pop(0) if hub.cuts else None
        self.answer(206 if start else 200, body, {"ETag": f'"{"f" * 64}"'}, cut)

    def answer(self, status, body=b"", headers=(), cut=None):
        self.send_response(status)
        for key, value in {"Content-Length": len(body), **dict(headers)}.items():
            self.send_header(key, str(value))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body[:cut])

    def log_message(self, *arguments):
        """Quiet."""
