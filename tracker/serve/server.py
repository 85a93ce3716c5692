"""Serves the site's files, and nothing else."""

import os
import socket
import socketserver
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from urllib.parse import unquote

from tracker.errors import InputError
from tracker.util.text import digest

_TYPES = {
    ".atom": "application/atom+xml",
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".json": "application/feed+json",
    ".opml": "text/x-opml",
    ".xml": "application/rss+xml",
}


class _Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    allow_reuse_address = os.name != "nt"

    def __init__(self, host: str, port: int, root: Path) -> None:
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        self.root = root
        super().__init__((host, port), _Handler)

    def handle_error(self, *_: object) -> None:
        """A reader that hangs up is not news."""


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    timeout = 30

    def log_message(self, *_: object, **__: object) -> None:
        pass

    def do_GET(self) -> None:
        path = unquote(self.path.partition("?")[0])
        root = self.server.root.resolve()
        try:
            file = (root / path.lstrip("/")).resolve()
            if not file.is_relative_to(root) or "/." in path:
                raise FileNotFoundError
            if file.is_dir() and not path.endswith("/"):
                self._answer(HTTPStatus.MOVED_PERMANENTLY, {"Location": f"./{file.name}/"})
                return
            if file.is_dir():
                file /= "index.html"
            with file.open("rb") as opened:
                content, modified = opened.read(), os.fstat(opened.fileno()).st_mtime
        except (OSError, ValueError):
            self.send_error(HTTPStatus.NOT_FOUND)
            return
        headers = {
            "ETag": f'"{digest(content)}"',
            "Last-Modified": self.date_time_string(int(modified)),
            "Cache-Control": "no-cache",
        }
        if self._is_unchanged(headers["ETag"], modified):
            self._answer(HTTPStatus.NOT_MODIFIED, headers)
        else:
            kind = f"{_TYPES.get(file.suffix, 'text/plain')}; charset=utf-8"
            self._answer(
                HTTPStatus.OK, {**headers, "Content-Type": kind, "X-Content-Type-Options": "nosniff"}, content
            )

    do_HEAD = do_GET

    def _is_unchanged(self, etag: str, modified: float) -> bool:
        if known := self.headers["If-None-Match"]:
            return etag in known or known == "*"
        try:
            since = parsedate_to_datetime(self.headers.get("If-Modified-Since", ""))
            return since.timestamp() >= int(modified)
        except ValueError:
            return False

    def _answer(self, status: HTTPStatus, headers: dict[str, str], content: bytes = b"") -> None:
        self.send_response(status)
        if status != HTTPStatus.NOT_MODIFIED:
            self.send_header("Content-Length", str(len(content)))
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)


@contextmanager
def serving(root: Path, host: str, port: int) -> Iterator[int]:
    """Yields the port in use."""
    try:
        server = _Server(host, port, root)
    except OSError as error:
        raise InputError(
            f"cannot listen on {host}:{port}: {error.strerror}. Choose another --port or --host."
        ) from error
    with server:
        threading.Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()
