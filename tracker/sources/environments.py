"""Makes a copy of an environment in which some packages are upgraded. The original is only read."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from tracker.errors import InputError, SourceError
from tracker.probe.scripts import environments
from tracker.probe.scripts.environments import Environment
from tracker.sources.uv import Uv
from tracker.util.text import shorten


@contextmanager
def upgraded(uv: Uv, old: Environment, targets: Sequence[str]) -> Iterator[Environment]:
    """It starts from the installed files, since no index need have them: local builds, editable installs."""
    # An index that is for a few packages would be asked for all.
    settings, uv = uv.settings, replace(uv, indexes=[i for i in uv.indexes if i.only is None] or uv.indexes)
    settings.cache_dir.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(
        prefix="env-", dir=settings.cache_dir, ignore_cleanup_errors=True
    ) as name:
        folder = Path(name).absolute()
        if said := _run(uv, folder, "venv", "--no-project", f"--python={old.python}", "env"):
            raise InputError(f"{old.python}: uv cannot make an environment from it. {said}")
        empty = environments.survey(str(folder / "env"))
        _copy(old, empty)
        install = ["pip", "install", f"--python={empty.python}", *(["--offline"] if settings.offline else [])]
        if not any(index.is_final for index in uv.indexes if not index.is_default):
            install.append("--index-strategy=unsafe-best-match")  # As pip does.
        # If they are named, the packages that depend on a target move with it. But they may not resolve.
        for others in (old.packages, ()):
            (folder / "wanted.txt").write_text("\n".join([*targets, *others]), "utf-8")
            if not (said := _run(uv, folder, *install, "--requirements=wanted.txt", *_upgrades(targets))):
                break
        else:
            raise SourceError(f"{', '.join(targets)} cannot be installed: {shorten(said, 600)}")
        yield environments.survey(empty.python)


def _upgrades(targets: Iterable[str]) -> list[str]:
    return [f"--upgrade-package={target}" for target in targets if "==" not in target]


def _run(uv: Uv, folder: Path, *arguments: str) -> str:
    """What it complains of, if it fails."""
    done = uv.run(list(arguments), folder, None)
    return (uv.complaint(done.stderr) or "uv failed.") if done.returncode else ""


def _copy(old: Environment, new: Environment) -> None:
    try:
        shutil.copytree(old.site_packages, new.site_packages, copy_function=_link, dirs_exist_ok=True)
        # Such as the system's packages, where the environment includes them.
        others = [entry for entry in old.path if entry not in new.path and Path(entry) != old.site_packages]
        (new.site_packages / "~inherited.pth").write_text("\n".join(others), "utf-8")
    except OSError as error:
        raise InputError(f"{old.site_packages}: it cannot be copied. {shorten(str(error), 300)}") from error


def _link(source: str, target: str) -> None:
    """An installer replaces a file, and never writes into it."""
    Path(target).unlink(missing_ok=True)
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)
