"""Finds real packages' notes with no configuration, from their metadata and clones of their repositories.

A clone has no release bodies, so each tag is served as a release without one. A package counts as found
where one of the three newest versions that the clone has a tag for gets notes with at least one entry.
"""

import argparse
import csv
import json
import os
import re
import runpy
import subprocess
import tempfile
import threading
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

from tracker.config import settings
from tracker.model import versions
from tracker.store import changes, releases
from tracker.workspace import Workspace

HERE = Path(__file__).parent
downloads = runpy.run_path(str(HERE.parent / "scripts" / "downloads.py"))


def git(clone: Path, *arguments: str) -> bytes:
    return subprocess.run(["git", "-C", clone, *arguments], capture_output=True).stdout


@cache
def files(clone: Path) -> list[dict]:
    rows = re.findall(r"\d+ blob (\w+) +(\d+)\t([^\0]+)", git(clone, "ls-tree", "-rlz", "HEAD").decode())
    return [{"path": path, "sha": sha, "size": int(size)} for sha, size, path in rows]


def tags(clone: Path) -> list[str]:
    return git(clone, "tag", "--sort=-creatordate").decode().split()


class Services(BaseHTTPRequestHandler):
    """GitHub and the index, for one package. Whatever repository is asked for, it has the one clone."""

    def log_message(self, *_: object) -> None:
        pass

    def do_GET(self) -> None:
        answer = self.answer(unquote(urlsplit(self.path).path))
        body = answer if isinstance(answer, bytes) else json.dumps(answer).encode()
        self.send_response(404 if answer is None else 200)
        self.send_header("Content-Type", "application/vnd.pypi.simple.v1+json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def answer(self, path: str) -> object:
        clone, wheel = self.server.clone, self.server.wheel
        if path.startswith("/simple/"):
            stem, newest = wheel.name.split("-")[:2]
            names = [
                f"{stem}-{version}-py3-none-any.whl" for version in self.server.versions if version != newest
            ]
            names += [wheel.name, f"{stem}-{newest}.tar.gz"]
            listed = [{"filename": name, "url": f"/files/{name}", "hashes": {}} for name in names]
            return {"meta": {"api-version": "1.0"}, "name": stem, "files": listed}
        if path == f"/files/{wheel.name}":
            return wheel.read_bytes()
        if path.startswith("/files/") and path.endswith(".tar.gz"):
            archive = downloads["source_archive"](self.server.package, self.server.versions[-1], wheel.parent)
            return archive and archive.read_bytes()
        if path.endswith("/git/trees/HEAD"):
            return {"tree": [file | {"type": "blob"} for file in files(clone)]}
        if path.endswith("/releases"):
            return [{"tag_name": tag} for tag in tags(clone)[:100]]
        if "/contents/" not in path:
            return None
        inner = path.partition("/contents/")[2]
        inside = [
            file | {"type": "file"} for file in files(clone) if file["path"].rpartition("/")[0] == inner
        ]
        return inside or git(clone, "show", f"HEAD:{inner}") or None


def try_package(package: str, clone: Path, wheels: Path) -> tuple[bool, str]:
    server = ThreadingHTTPServer(("127.0.0.1", 0), Services)
    server.package, server.clone, server.versions = package, clone, downloads["versions"](package)
    server.wheel = downloads["wheel"](package, server.versions[-1], wheels)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}"
    os.environ.update(TRACKER_GITHUB_API=address, TRACKER_INDEX_URL=f"{address}/simple/", GITHUB_TOKEN="none")
    with tempfile.TemporaryDirectory() as folder:
        sources = Path(folder, "sources.yaml")
        others = {"stats": False, "advisories": False, "inspect": False}
        sources.write_text(json.dumps({"tracker": 1, "packages": {package: others}}))
        work = Workspace(settings.load(sources))
        failed = work.sync(work.sources()).failed
        [location] = work.locations()
        with work.open() as db:
            final = [r.version for r in releases.of(db, package) if r.listing and not r.prerelease]
            tagged = [
                version
                for version in final
                if version in releases.tags(db, package) or has_tag(clone, version)
            ]
            told = [version for version in tagged[-3:] if changes.ever_in(db, package, version)]
            tag_count = len(releases.tags(db, package))
            with_notes = sum(release.has_notes for release in releases.of(db, package))
    server.shutdown()
    counts = f"{with_notes} releases with notes, {tag_count} tags matched"
    return bool(told), "\t".join([str(location.github), "; ".join(location.places), counts, *failed])


def has_tag(clone: Path, version: str) -> bool:
    numbers = (re.search(r"\d.*", tag) for tag in tags(clone))
    return any(number and versions.parse(number[0]) == versions.parse(version) for number in numbers)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", help="where each clone is, such as clones/{owner}+{name}")
    parser.add_argument("wheels", type=Path, help="a folder for wheels, which may be used again")
    parser.add_argument("--only", default="", help="a pattern for the packages")
    args = parser.parse_args()
    results = []
    for row in csv.DictReader((HERE / "discovery.tsv").read_text("utf-8").splitlines(), delimiter="\t"):
        if re.search(args.only, row["package"]):
            owner, name = row["repository"].split("/")
            clone = Path(args.clones.format(owner=owner, name=name))
            is_found, details = try_package(row["package"], clone, args.wheels)
            results.append(is_found)
            print(row["package"], "found" if is_found else "missed", details, sep="\t", flush=True)
    print(f"{sum(results)} of {len(results)}")


if __name__ == "__main__":
    main()
