"""A proxy on loopback that speaks HTTP's CONNECT and SOCKS5, and leads only to loopback."""

import select
import socket
import threading
from socketserver import BaseRequestHandler, ThreadingTCPServer


class Proxy(ThreadingTCPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Tunnel)
        self.address, self.requests = f"127.0.0.1:{self.server_address[1]}", []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        pass


class _Tunnel(BaseRequestHandler):
    def handle(self):
        client = self.request
        opening = client.recv(65536)
        if opening[0] == 5:
            client.sendall(b"\5\0")
            port, agreed = int.from_bytes(client.recv(512)[-2:]), b"\5\0\0\1" + bytes(6)
        else:
            port, agreed = int(opening.split()[1].rpartition(b":")[2]), b"HTTP/1.1 200 OK\r\n\r\n"
        self.server.requests.append(opening)
        with socket.create_connection(("127.0.0.1", port)) as server:
            client.sendall(agreed)
            other = {client: server, server: client}
            while data := (ready := select.select(other, [], [])[0][0]).recv(65536):
                other[ready].sendall(data)
