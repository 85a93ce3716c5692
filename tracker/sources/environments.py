"""Makes a copy of an environment in which some packages are upgraded. The original is only read."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from packaging.requirements import Requirement

from tracker.config import indexes
from tracker.errors import InputError, SourceError
from tracker.runtime import environments
from tracker.runtime.environments import Environment
from tracker.sources.uv import WITH_PINS, Uv, complaint
from tracker.util.scratch import scratch_folder
from tracker.util.text import shorten

_BUILD_ADVICE = " Building runs a package's own code. To allow that for one, add --allow-build PACKAGE."


@contextmanager
def upgraded(
    uv: Uv, old: Environment, targets: Sequence[str], may_build: Sequence[str] = ()
) -> Iterator[Environment]:
    """Yields the copy. It starts from the installed files, which no index need have, such as local builds."""
    builds = frozenset(version.partition("+")[2] for version in (*old.packages.values(), *targets))
    uv = replace(uv, builds=builds)
    with scratch_folder(uv.settings.cache_dir, "env-") as folder:
        done = uv.run(["venv", "--no-project", f"--python={old.python}", "env"], folder, None)
        if done.returncode:
            raise InputError(f"{old.python}: uv cannot make an environment from it. {complaint(done)}")
        empty = environments.survey(str(folder / "env"))
        _copy(old, empty)
        flags = [f"--python={empty.python}", "--only-binary=:all:"]
        flags += [f"--no-binary={package}" for package in may_build]
        _install(uv, folder, old, targets, flags)
        yield environments.survey(empty.python)


def _install(uv: Uv, folder: Path, old: Environment, targets: Sequence[str], flags: list[str]) -> None:
    names = {Requirement(target).name for target in targets}
    elsewhere = indexes.not_from_an_index(uv.settings.project)
    if refused := ", ".join(sorted(names & elsewhere)):
        raise InputError(
            f"{refused}: [tool.uv.sources] takes it from a path, a repository or an address, so --to cannot "
            "choose its version. Make the second environment yourself, and give both."
        )
    # These stay as they are. An index's package of the same name may be a stranger's.
    kept = (elsewhere | old.local) - names
    (folder / "kept.txt").write_text("\n".join(kept), "utf-8")
    install = ["pip", "install", "-r", "wanted.txt", WITH_PINS, "--excludes=kept.txt", *flags]
    install += [f"--upgrade-package={target}" for target in targets if "==" not in target]
    install += indexes.uv_flags(uv.settings.project)
    if uv.settings.offline:
        install.append("--offline")
    # If they are named, the packages that depend on a target move with it. But they may not resolve.
    for others in (old.packages.keys() - kept, set[str]()):
        (folder / "wanted.txt").write_text("\n".join([*targets, *sorted(others)]), "utf-8")
        done = uv.resolve([*install, "--dry-run"], folder, None, names | others)
        if done.returncode == 0:
            done = uv.run(install, folder, None)
        if done.returncode == 0:
            return
    cause = complaint(done) or "uv failed."
    message = f"{', '.join(targets)} cannot be installed: {shorten(cause, 600)}"
    if "building from source is disabled" in cause:
        message += _BUILD_ADVICE
    raise SourceError(message)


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
