"""A mail server and a webhook on loopback, which can go down and come back."""

import email
import email.policy
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

from aiosmtpd.controller import Controller
from conftest import closed_port

SECRET = "s3cr3t-t0ken"


class Receiver:
    def __init__(self):
        self.port = int(closed_port().rpartition(":")[2])
        self.got = []

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def take(self):
        taken, self.got = self.got, []
        return taken


class Mailbox(Receiver):
    unknown = ()

    @property
    def url(self):
        return f"mailto://127.0.0.1:{self.port}?from=tracker@example.com&to={SECRET}@example.com"

    def start(self):
        self.server = Controller(self, hostname="127.0.0.1", port=self.port, server_hostname="localhost")
        self.server.start()

    def stop(self):
        self.server.stop()

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.unknown:
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.got.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        self.got[-1]["Delivered-To"] = ",".join(envelope.rcpt_tos)
        return "250 OK"


class Webhook(Receiver):
    # Gives the status for a payload.
    answer = staticmethod(lambda _: 200)

    @property
    def url(self):
        return f"json://127.0.0.1:{self.port}/{SECRET}"

    def start(self):
        self.server = HTTPServer(("127.0.0.1", self.port), _Handler)
        self.server.hook = self
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.server.shutdown()
        self.server.server_close()

    def text(self):
        return "\n".join(f"{payload['title']}\n{payload['message']}" for payload in self.take())


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        """The login page that a redirect leads to."""
        self.send_response(200)
        self.end_headers()

    def do_POST(self):
        payload = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status = self.server.hook.answer(payload)
        if status == 200:
            self.server.hook.got.append(payload)
        # Services quote the address in their errors.
        body = b"ok" if status == 200 else self.path.encode()
        self.send_response(status)
        self.send_header("Location", "/login")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
