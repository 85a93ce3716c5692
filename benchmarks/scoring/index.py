"""A package index on loopback that serves wheel files, with range requests and metadata."""

import json
import re
import sys
import threading
import zipfile
from collections.abc import Iterable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Self
from urllib.parse import unquote, urlsplit

from packaging.utils import parse_wheel_filename

# The tracker keys cached sources by the index's address. So the address is fixed, and the server is reached
# as its proxy, on any free port. A second run is then warm, and several can run at once.
ADDRESS = "http://wheels.localhost"


class WheelIndex(ThreadingHTTPServer):
    """Use it as a context manager, and give the tracker `env`. GitHub and OSV answer 404."""

    daemon_threads = True
    request_queue_size = 64

    def __init__(self, wheels: Iterable[Path]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.wheels = {}
        for wheel in wheels:
            self.wheels[wheel.name] = wheel
            # A wheel for macOS is fetched because it is small. It stands for the one for Linux too.
            self.wheels[re.sub(r"macosx_.*", "manylinux2014_x86_64.whl", wheel.name)] = wheel
        self.env = {
            "http_proxy": f"http://127.0.0.1:{self.server_port}",
            "HTTP_PROXY": f"http://127.0.0.1:{self.server_port}",
            "no_proxy": "127.0.0.1",
            "NO_PROXY": "127.0.0.1",
            "TRACKER_INDEX_URL": f"{ADDRESS}/simple/",
            "TRACKER_GITHUB_API": f"{ADDRESS}/github",
            "TRACKER_OSV_API": f"{ADDRESS}/osv",
        }

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def handle_error(self, request: object, client_address: object) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # A client may hang up when it likes.
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: WheelIndex

    def log_message(self, *_: object) -> None:
        pass

    def do_GET(self) -> None:
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        folder, _, name = unquote(urlsplit(self.path).path).strip("/").partition("/")
        wheel = self.server.wheels.get(name.removesuffix(".metadata"))
        if folder == "simple":
            self.send_listing(name)
        elif wheel is None:
            self.reply(404)
        elif name.endswith(".metadata"):
            self.send_metadata(wheel)
        else:
            self.send_wheel(wheel)

    do_HEAD = do_POST = do_GET

    def reply(self, status: int, body: bytes = b"", headers: dict[str, object] | None = None) -> None:
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | (headers or {})).items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def send_listing(self, package: str) -> None:
        files = []
        for name, wheel in sorted(self.server.wheels.items()):
            if parse_wheel_filename(name)[0] == package:
                file = {"filename": name, "url": f"/files/{name}", "size": wheel.stat().st_size}
                files.append(file | {"hashes": {}, "core-metadata": True})
        if not files:
            self.reply(404)
            return
        page = {"meta": {"api-version": "1.0"}, "name": package, "files": files}
        self.reply(200, json.dumps(page).encode(), {"Content-Type": "application/vnd.pypi.simple.v1+json"})

    def send_metadata(self, wheel: Path) -> None:
        with zipfile.ZipFile(wheel) as archive:
            member = next(name for name in archive.namelist() if re.fullmatch(r"[^/]+/METADATA", name))
            self.reply(200, archive.read(member))

    def send_wheel(self, wheel: Path) -> None:
        size = wheel.stat().st_size
        span = re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", ""))
        if self.command == "HEAD":
            self.reply(200, b"", {"Content-Length": size, "Accept-Ranges": "bytes"})
        elif span:
            first, last = int(span[1]), min(int(span[2] or size), size - 1)
            with wheel.open("rb") as file:
                file.seek(first)
                part = file.read(last - first + 1)
            self.reply(206, part, {"Content-Range": f"bytes {first}-{last}/{size}"})
        else:
            self.reply(200, wheel.read_bytes(), {"Accept-Ranges": "bytes"})
