"""Runs uv on our indexes, network and cache, and deaf to the settings that would make it ask elsewhere."""

import json
import os
import re
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from tracker.config.indexes import Index
from tracker.config.settings import Settings
from tracker.errors import SourceError
from tracker.sources.base import Services
from tracker.sources.network import Network
from tracker.sources.service import Service
from tracker.util.text import decode, printable

# A file on an index never changes, though many mirrors do not say so. Some answer 403 for what they lack.
_INDEX = """\
[[index]]
url = {url}
default = {default}
cache-control = {{ files = "max-age=365000000, immutable" }}
ignore-error-codes = [403]
"""


@dataclass(frozen=True)
class Uv:
    settings: Settings
    network: Network
    indexes: Sequence[Index]

    @classmethod
    def of(cls, settings: Settings, services: Services) -> Self:
        """uv gives up at an index that it cannot reach, which a package may not even need."""
        several = len(services.indexes) > 1 and not settings.offline
        reached = [index for index, service in services.indexes.items() if not several or _answers(service)]
        return cls(settings, services.http.network, reached or list(services.indexes))

    def run(
        self, arguments: list[str], folder: Path, seconds: float | None
    ) -> subprocess.CompletedProcess[bytes]:
        """`folder` has to be one that only we can read, since an address may hold a password."""
        from uv import find_uv_bin

        environment = {name: value for name, value in os.environ.items() if not name.startswith("UV_")}
        environment |= self.network.for_uv(folder) | {
            "UV_CACHE_DIR": str(self.settings.cache_dir / "uv"),
            "UV_HTTP_TIMEOUT": str(max(int(self.settings.timeout), 1)),
            "UV_HTTP_RETRIES": "1",
            "UV_NO_WRAP": "1",
            "MACOSX_DEPLOYMENT_TARGET": "26.0",
        }
        last = next((index for index in self.indexes if index.is_default), self.indexes[-1])
        entries = (
            _INDEX.format(url=json.dumps(index.with_login), default=json.dumps(index is last))
            for index in self.indexes
        )
        (folder / "uv.toml").write_text("".join(entries), "utf-8")
        flags = ["--config-file=uv.toml", "--no-progress", "--no-python-downloads", "--color=never"]
        try:
            return subprocess.run(
                [find_uv_bin(), *arguments, *flags],
                cwd=folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=seconds,
                check=False,
            )
        except subprocess.TimeoutExpired as error:
            raise SourceError(f"uv did not finish within the limit of {seconds} s") from error
        except OSError as error:
            raise SourceError(f"uv cannot be started: {error}") from error

    def complaint(self, output: bytes) -> str:
        said = " ".join(printable(decode(output)).partition("error: ")[2].split())
        return re.sub(r"(?<=://)[^/\s]*@", "", said)


def _answers(service: Service) -> bool:
    try:
        service.request(f"{service.base}/pip/", method="HEAD", attempts=1)
    except SourceError as error:
        return error.status is not None
    return True
