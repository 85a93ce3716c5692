"""Makes temporary environments: from a project's pins, or as a copy of another with some upgrades."""

import os
import platform
import re
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from packaging.requirements import Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet

from tracker.config import indexes
from tracker.errors import InputError, SourceError
from tracker.model.runs import Requirements
from tracker.runtime import environments
from tracker.runtime.environments import Environment
from tracker.sources.uv import WITH_PINS, Uv, complaint
from tracker.util.scratch import scratch_folder
from tracker.util.text import first_few, shorten

_BUILD_ADVICE = " Building runs a package's own code. To allow that for one, add --allow-build PACKAGE."


@contextmanager
def from_pins(uv: Uv, wanted: Requirements, may_build: Sequence[str] = ()) -> Iterator[Environment]:
    uv = replace(uv, builds=frozenset(line.partition("+")[2] for line in wanted.needed))
    with _empty(uv, _interpreter(wanted.python)) as (folder, empty):
        (folder / "constraints.txt").write_text("\n".join(wanted.constraints), "utf-8")
        flags = [*_flags(empty, may_build), "--constraints=constraints.txt"]
        _install(uv, folder, empty, wanted.needed, wanted.others, flags)
        (empty.site_packages / "project.pth").write_text("\n".join(wanted.paths), "utf-8")
        yield environments.survey(empty.python)


@contextmanager
def upgraded(
    uv: Uv, old: Environment, targets: Sequence[str], may_build: Sequence[str] = ()
) -> Iterator[Environment]:
    """Yields the copy. It starts from the installed files, which no index need have, such as local builds."""
    builds = frozenset(version.partition("+")[2] for version in (*old.packages.values(), *targets))
    uv = replace(uv, builds=builds)
    with _empty(uv, old.python) as (folder, empty):
        _copy(old, empty)
        flags = _flags(empty, may_build)
        flags += [f"--upgrade-package={target}" for target in targets if Requirement(target).name == target]
        # If they are named, the packages that depend on a target move with it.
        _install(uv, folder, old, targets, sorted(old.packages), flags)
        yield environments.survey(empty.python)


def _interpreter(version: str | None) -> str:
    """Returns our own Python if that will do, and else what uv is to look for."""
    specifier = f"=={version}.*" if version and version[0].isdigit() else version
    with suppress(InvalidSpecifier):
        if SpecifierSet(specifier or "").contains(platform.python_version()):
            return sys.executable
    return str(version)


@contextmanager
def _empty(uv: Uv, python: str) -> Iterator[tuple[Path, Environment]]:
    """Yields a folder to work in, and an environment in it. Both are deleted afterwards."""
    with scratch_folder(uv.settings.cache_dir, "env-") as folder:
        done = uv.run(["venv", "--no-project", f"--python={python}", "env"], folder, None)
        if done.returncode:
            raise InputError(f"Python {python}: uv cannot make an environment from it. {complaint(done)}")
        yield folder, environments.survey(str(folder / "env"))


def _flags(environment: Environment, may_build: Sequence[str]) -> list[str]:
    flags = [f"--python={environment.python}", "--only-binary=:all:"]
    return flags + [f"--no-binary={package}" for package in may_build]


def _install(
    uv: Uv, folder: Path, old: Environment, targets: Sequence[str], others: Sequence[str], flags: list[str]
) -> None:
    """Installs the targets, and as many of the others as go with them."""
    names = {Requirement(target).name for target in targets}
    elsewhere = indexes.not_from_an_index(uv.settings.project)
    if refused := ", ".join(sorted(names & elsewhere)):
        raise InputError(
            f"{refused}: [tool.uv.sources] takes it from a path, a repository or an address, so we cannot "
            "choose its version. Make the environments yourself, and give both to `tracker compare`."
        )
    # These stay as they are. An index's package of the same name may be a stranger's.
    kept = (elsewhere | old.local) - names
    (folder / "kept.txt").write_text("\n".join(kept), "utf-8")
    install = ["pip", "install", "-r", "wanted.txt", WITH_PINS, "--excludes=kept.txt", *flags]
    install += indexes.uv_flags(uv.settings.project)
    if uv.settings.offline:
        install.append("--offline")
    optional = [line for line in others if Requirement(line).name not in kept]
    while True:
        lines = [*targets, *optional]
        (folder / "wanted.txt").write_text("\n".join(lines), "utf-8")
        done = uv.resolve([*install, "--dry-run"], folder, None, (Requirement(line).name for line in lines))
        if done.returncode == 0:
            done = uv.run(install, folder, None)
        if done.returncode == 0:
            return
        if not optional:
            break
        blamed = set(re.findall(r"[\w-]+", complaint(done)))
        blameless = [line for line in optional if Requirement(line).name not in blamed]
        optional = blameless if blameless != optional else []
    cause = complaint(done) or "uv failed."
    message = f"{first_few(targets, 4)} cannot be installed: {shorten(cause, 600)}"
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
