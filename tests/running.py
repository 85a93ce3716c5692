"""Runs `tracker serve`, and asks it for files."""

import http.client
import re
import subprocess
import sys
import time
from contextlib import closing, contextmanager

from conftest import SOURCES


def get(port, path, **headers):
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=10)) as connection:
        connection.request("GET", path, headers={k.replace("_", "-"): v for k, v in headers.items()})
        reply = connection.getresponse()
        return reply.status, reply.headers, reply.read()


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)


@contextmanager
def serving(world, sources=SOURCES):
    world.configure(sources + "schedule:\n  every: 0.3s\n")
    command = [sys.executable, "-m", "tracker", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process, int(re.search(r"127\.0\.0\.1:(\d+)", process.stdout.readline())[1])
        finally:
            process.kill()
