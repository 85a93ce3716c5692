"""GitHub, OSV, a package index and a docs site on loopback, with faults on demand."""

import hashlib
import json
import re
import threading
from collections import defaultdict
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import wheels


@dataclass
class Seen:
    path: str
    headers: object
    method: str
    status: int = 0


class FakeServices(ThreadingHTTPServer):
    daemon_threads = True
    request_queue_size = 64

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http{'s' if tls else ''}://127.0.0.1:{self.server_port}"
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        # Where it is set, the index wants this as its Authorization.
        self.login = None
        self.releases = defaultdict(list)
        self.stats = defaultdict(dict)
        self.files = {}
        self.advisories = defaultdict(list)
        self.index = defaultdict(list)
        self.page_size = 100
        self.ranges = True
        self.faults = {}  # From a pattern of paths to a function that answers in the service's place.
        self.seen = []
        self.closing = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        pass

    def release(self, tag, body="", date="2026-03-02T10:00:00Z", repo="acme/widget", **more):
        """Publishes a release, or edits it."""
        listed = {"tag_name": tag, "body": body, "published_at": date, "prerelease": False, "draft": False}
        listed |= {"html_url": f"https://github.example/{repo}/releases/tag/{tag}", **more}
        self.releases[repo] = [listed] + [r for r in self.releases[repo] if r["tag_name"] != tag]

    def upload(self, filename, content=None, **more):
        """Lists a file on the index."""
        entry = {"filename": filename, "url": f"/files/{filename}", "hashes": {}, "size": len(content or b"")}
        entry |= {"upload-time": "2026-03-01T00:00:00Z"} | {k.replace("_", "-"): v for k, v in more.items()}
        self.index[filename.split("-")[0].replace("_", "-")].append(entry)
        if content:
            self.files[f"/files/{filename}"] = content

    def wheel(self, name, version, files="", requires=(), tag="py3-none-any", metadata="", **more):
        """Builds and lists one. `files` may be the text of its one module."""
        module = name.replace("-", "_")
        files = {f"{module}/__init__.py": files} if isinstance(files, str) else files
        content = wheels.build(name, version, files, requires, metadata)
        self.upload(f"{module}-{version}-{tag}.whl", content, **more)

    def commit(self, path, text, repo="acme/widget"):
        self.releases.setdefault(repo, [])
        self.files[f"/repos/{repo}/contents/{path}"] = text

    def tree(self, repo):
        prefix = f"/repos/{repo}/contents/"
        texts = {
            path.removeprefix(prefix): text for path, text in self.files.items() if path.startswith(prefix)
        }
        return [{"path": path, "sha": str(hash(text)), "size": len(text)} for path, text in texts.items()]

    def paths(self, pattern=""):
        return [seen.path for seen in self.seen if re.search(pattern, seen.path)]


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def reply(self, status, body=b"", **headers):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        headers = {"Content-Type": "application/json"} | {k.replace("_", "-"): v for k, v in headers.items()}
        if status == 200 and self.command == "GET":
            headers["ETag"] = f'"{hashlib.sha256(data + headers.get("Link", "").encode()).hexdigest()}"'
            if self.headers["If-None-Match"] == headers["ETag"]:
                status, data = 304, b""
        self.noted.status = status
        self.send_response(status)
        for name, value in ({"Content-Length": len(data)} | headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)

    def do_GET(self):
        self.noted = Seen(self.path, self.headers, self.command)
        self.server.seen.append(self.noted)
        self.asked = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        fault = next((f for pattern, f in self.server.faults.items() if re.search(pattern, self.path)), None)
        (fault or Handler.answer)(self)

    do_HEAD = do_PATCH = do_POST = do_GET

    def answer(self):
        server, url = self.server, urlsplit(self.path)
        repo = re.fullmatch(r"/(?:repos|repositories)/([^/]+/[^/]+)(/releases)?", url.path)
        is_guarded = server.login and url.path.startswith(("/simple/", "/files/"))
        if is_guarded and self.headers["Authorization"] != server.login:
            self.reply(401, WWW_Authenticate="Basic")
        elif url.path in server.files:
            self.file(server.files[url.path])
        elif listing := re.fullmatch(r"/repos/([^/]+/[^/]+)/(?:git/trees/HEAD|contents/(.*))", url.path):
            self.files_in(*listing.groups())
        elif url.path == "/osv/v1/query":
            records, start = (
                server.advisories[self.asked["package"]["name"]],
                int(self.asked.get("page_token", 0)),
            )
            more = {"next_page_token": str(start + 2)} if records[start + 2 :] else {}
            self.reply(200, {"vulns": records[start : start + 2], **more} if records else {})
        elif (name := re.fullmatch(r"/simple/([^/]+)/", url.path)) and name[1] in server.index:
            page = {"meta": {"api-version": "1.1"}, "name": name[1], "files": server.index[name[1]]}
            self.reply(200, page, Content_Type="application/vnd.pypi.simple.v1+json")
        elif not repo or repo[1] not in server.releases:
            self.reply(404, {"message": "Not Found"})
        elif repo[2]:
            query = {"page": 1} | {name: int(value) for name, value in parse_qsl(url.query)}
            page, size = query["page"], min(server.page_size, query.get("per_page", 100))
            listed = server.releases[repo[1]]
            link = (
                f'<{server.url}/repositories/{repo[1]}/releases?per_page={size}&page={page + 1}>; rel="next"'
            )
            self.reply(
                200,
                listed[(page - 1) * size : page * size],
                **({"Link": link} if listed[page * size :] else {}),
            )
        else:
            figures = {
                "stargazers_count": 900,
                "watchers_count": 900,
                "subscribers_count": 30,
                "forks_count": 70,
            }
            self.reply(
                200,
                figures | {"open_issues_count": 12, "license": {"spdx_id": "MIT"}} | server.stats[repo[1]],
            )

    def files_in(self, repo, folder):
        tree = self.server.tree(repo)
        inside = [file | {"type": "file"} for file in tree if file["path"].rpartition("/")[0] == folder]
        if folder is None and repo in self.server.releases:
            self.reply(200, {"tree": [file | {"type": "blob"} for file in tree]})
        elif inside:
            self.reply(200, inside)
        else:
            self.reply(404, {"message": "Not Found"})

    def file(self, content):
        data = content if isinstance(content, bytes) else content.encode()
        span = re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", ""))
        if span and self.server.ranges:
            first, last = int(span[1]), min(int(span[2]), len(data) - 1)
            self.reply(206, data[first : last + 1], Content_Range=f"bytes {first}-{last}/{len(data)}")
        else:
            self.reply(
                200, data, Content_Type="text/html", Accept_Ranges="bytes" if self.server.ranges else "none"
            )
