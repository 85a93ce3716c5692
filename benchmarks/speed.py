"""The figures of docs/performance.md: python benchmarks/speed.py SHARED [run|startup|scale|serve]

SHARED holds `corpus/` and `upstream.py`, which serves it. It needs Linux.
"""

import csv
import os
import re
import runpy
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx
from markdown_it import MarkdownIt

from tracker.config import tracked as config

TRACKER = str(Path(sys.executable).with_name("tracker"))


def measure(command: list[str], env: dict[str, str] | None = None) -> tuple[float, float]:
    """Seconds of wall time, and the largest process's megabytes."""
    start = time.perf_counter()
    quiet = subprocess.DEVNULL
    process = subprocess.Popen(command, env=os.environ | (env or {}), stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode == 2:
        raise SystemExit(f"{command} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def median(command: list[str], env: dict[str, str] | None = None, runs: int = 15) -> float:
    return statistics.median(measure(command, env)[0] for _ in range(runs))


def listed(paths) -> list[str]:
    return [paths] if isinstance(paths, str) else list(paths or ())


def floor(url: str) -> float:
    """Fetches the same replies one after another, and parses the notes once."""
    start, parser = time.perf_counter(), MarkdownIt()
    with httpx.Client() as client:
        for name, package in config.load(config.shipped()).packages.items():
            repository = f"{url}/repos/{package.github}"
            client.get(repository)
            client.get(f"{url}/simple/{name}/")
            guides = [path for paths in package.guides.values() for path in listed(paths)]
            for path in (*listed(package.changelog), *listed(package.matrix), *guides):
                parser.parse(client.get(f"{repository}/contents/{path}", headers={"Accept": "raw"}).text)
            page = f"{repository}/releases?per_page=100"
            while page and (reply := client.get(page)).is_success:
                for release in reply.json():
                    parser.parse(release["body"])
                page = reply.links.get("next", {}).get("url")
            for other in (name, *package.advisories_as):
                question, token = {"package": {"name": other, "ecosystem": "PyPI"}}, "0"
                while token:
                    token = (
                        client.post(f"{url}/osv/v1/query", json=question | {"page_token": token})
                        .json()
                        .get("next_page_token")
                    )
    return time.perf_counter() - start


def copied(corpus: Path, target: Path) -> Path:
    shutil.copytree(corpus, target, copy_function=shutil.copyfile)
    subprocess.run(["chmod", "-R", "u+w", target], check=True)
    return target


def release_again(repository: Path) -> None:
    """Publishes the notes of the newest minor release under the next number."""
    head, *rows = (repository / "releases.tsv").read_text().splitlines()
    major, minor = next(found for row in rows if (found := re.match(r"v(\d+)\.(\d+)\.0\t", row))).groups()
    tag = f"v{major}.{int(minor) + 10}.0"
    shutil.copyfile(repository / f"releases/v{major}.{minor}.0.md", repository / f"releases/{tag}.md")
    new = f"{tag}\t{time.strftime('%Y-%m-%dT%H:%M:%SZ', time.gmtime())}\tfalse"
    (repository / "releases.tsv").write_text("\n".join([head, new, *rows, ""]))


def run(serve, corpus: Path, folder: Path) -> None:
    corpus = copied(corpus, folder / "growing")
    with serve(corpus, delay_ms=100) as upstream:
        env = upstream.env | {"TRACKER_DATA_DIR": str(folder / "run")}
        base, cold = floor(upstream.url), measure([TRACKER, "run"], env)[0]
        print(f"fetch and parse {base:.1f} s; cold run {cold:.1f} s ({cold / base:.2f} times)")
        warm = median([TRACKER, "run"], env, 3)
        print(f"run with nothing new {warm:.1f} s ({warm / cold:.2f} of the cold one)")
        for repository in ("pytorch/pytorch", "huggingface/trl", "huggingface/transformers"):
            release_again(corpus / "github" / repository)
            took = measure([TRACKER, "run"], env)[0]
            print(f"run after a release of {repository} {took:.1f} s ({took / cold:.2f} of the cold one)")


def startup(serve, corpus: Path, folder: Path) -> None:
    with serve(corpus) as upstream:
        env = upstream.env | {"TRACKER_DATA_DIR": str(folder / "startup")}
        measure([TRACKER, "run"], env)
    base = median([sys.executable, "-c", "import sqlite3, json"])
    print(f"import sqlite3, json: {base * 1000:.0f} ms")
    for arguments in (["--help"], ["changes", "torch", "2.13.0..2.14.1"], ["search", "torch.load"]):
        took = median([TRACKER, *arguments], env)
        print(f"{' '.join(arguments)}: {took * 1000:.0f} ms ({took / base:.1f} times)")


def tenfold(corpus: Path, target: Path) -> None:
    """Every release and changelog ten times over, under new major versions."""
    for listing in copied(corpus, target).glob("github/*/*/releases.tsv"):
        rows = list(csv.DictReader(listing.read_text().splitlines(), delimiter="\t"))
        with listing.open("a") as file:
            for copy in range(1, 10):
                for row in rows:
                    tag = f"v{copy}0{row['tag'].lstrip('v')}"
                    shutil.copyfile(
                        listing.parent / f"releases/{row['tag']}.md", listing.parent / f"releases/{tag}.md"
                    )
                    file.write(f"{tag}\t{row['published_at']}\t{row['prerelease']}\n")
    for package in config.load(config.shipped()).packages.values():
        files = (target / "github" / package.github / "files" / path for path in listed(package.changelog))
        for file in filter(Path.exists, files):
            text = file.read_text()
            heading = r"(?m)^(#{1,2} \[?(?:Release |(?i:jax) )?)(?=\d)"
            file.write_text(text + "".join(re.sub(heading, rf"\g<1>{copy}0", text) for copy in range(1, 10)))


def scale(serve, corpus: Path, folder: Path) -> None:
    tenfold(corpus, folder / "corpus")
    for name, path in (("the corpus", corpus), ("ten times", folder / "corpus")):
        with serve(path) as upstream:
            seconds, megabytes = measure(
                [TRACKER, "run"], upstream.env | {"TRACKER_DATA_DIR": str(folder / name), "GH_TOKEN": "t"}
            )
        print(f"{name}: {seconds:.1f} s, {megabytes:.0f} MB")


def serving(serve, corpus: Path, folder: Path) -> None:
    sources = folder / "sources.yaml"
    sources.write_text(
        "tracker: 1\nschedule: {every: 0.01s}\npackages:\n  torch: {github: pytorch/pytorch}\n"
    )
    with serve(corpus) as upstream:
        command = [TRACKER, "serve", "--port", "0", "--sources", sources, "--data-dir", folder / "serve"]
        with subprocess.Popen(
            command, env=os.environ | upstream.env, stdout=subprocess.PIPE, text=True
        ) as process:
            samples, cycle = [], 0
            for line in process.stdout:
                cycle += line.startswith("Nothing new")
                status = dict(
                    row.split(":") for row in Path(f"/proc/{process.pid}/status").read_text().splitlines()
                )
                files = len(os.listdir(f"/proc/{process.pid}/fd"))  # noqa: PTH208
                samples.append((int(status["VmRSS"].split()[0]) // 1024, int(status["Threads"]), files))
                if cycle and cycle % 100 == 0:
                    print(
                        "cycles up to {}: {} MB, {} threads, {} open files".format(
                            cycle, *map(min, zip(*samples[-20:], strict=True))
                        )
                    )
                if cycle == 500:
                    break
            process.terminate()


def main() -> None:
    shared = Path(sys.argv[1]).resolve()
    serve = runpy.run_path(str(shared / "upstream.py"))["Upstream"]
    parts = {"run": run, "startup": startup, "scale": scale, "serve": serving}
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[2:] or parts:
            parts[name](serve, shared / "corpus", Path(folder))


if __name__ == "__main__":
    main()
