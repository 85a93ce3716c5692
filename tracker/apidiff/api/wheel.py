"""A wheel to its surface, and surfaces on disk."""

import gzip
import pickle
import zipfile
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import tracker.apidiff.api
from tracker.apidiff.api import archive, definitions, reader
from tracker.apidiff.api.definitions import Module, Surface
from tracker.config.tracked import canonical
from tracker.errors import InputError
from tracker.frameworks.torch import operators
from tracker.model import versions
from tracker.util import limits, parallel, text
from tracker.util.fingerprint import code_version
from tracker.util.text import decode, digest, printable


def needs(known: Surface | None) -> Callable[[zipfile.ZipInfo], bool]:
    """Which members `read` will ask for. A file that is the same as in `known` is not read again."""
    files = known.files if known else {}

    def needed(member: zipfile.ZipInfo) -> bool:
        if path := archive.source_path(member.filename):
            return path not in files or files[path][0] != member.CRC
        return member.filename in (operators.SCHEMAS, operators.FORMULAS) or archive.is_metadata(
            member.filename
        )

    return needed


def read(wheel: zipfile.ZipFile, filename: str, known: Surface | None = None) -> Surface:
    return read_in_turn([(wheel, filename)], known)[0]


def read_in_turn(
    wheels: Sequence[tuple[zipfile.ZipFile, str]], known: Surface | None = None
) -> list[Surface]:
    """Each with its file's name. A file's versions are read together, which saves most of the later ones."""
    files = dict(known.files) if known else {}
    marks = {path: mark for path, (mark, _) in files.items()}
    surfaces, texts = [], defaultdict[str, list[bytes]](list)
    for wheel, filename in wheels:
        surface, fresh = _outline(wheel, filename, marks)
        surfaces.append((surface, fresh))
        marks = {path: mark for path, (mark, _) in surface.files.items()}
        for path, content in fresh.items():
            texts[path] += [] if content is None else [content]
    size = sum(len(content) for some in texts.values() for content in some)
    parsed = dict(
        zip(texts, parallel.map_all(reader.read_versions, [*texts.values()], size // 4), strict=True)
    )
    for surface, fresh in surfaces:
        for path, (mark, _) in surface.files.items():
            if path not in fresh:
                surface.files[path] = files[path]
            elif fresh[path] is not None:
                surface.files[path] = mark, parsed[path].pop(0)
        files = surface.files
    return [surface for surface, _ in surfaces]


def _outline(
    wheel: zipfile.ZipFile, filename: str, marks: dict[str, int]
) -> tuple[Surface, dict[str, bytes | None]]:
    """A surface whose files are all still unread, and the texts of those that differ from the `marks`."""
    fields = archive.fields(archive.metadata(wheel, filename))
    name, version = fields.get("name", ""), fields.get("version", "")
    if not name or not (parsed := versions.parse(version)):
        raise InputError(f"{filename}: its METADATA gives no name and version")
    sources = {path: member for member in wheel.infolist() if (path := archive.source_path(member.filename))}
    fresh = [path for path, member in sources.items() if marks.get(path) != member.CRC]
    readable = [path for path in fresh if sources[path].file_size <= limits.MEMBER_BYTES]
    if sum(sources[path].file_size for path in readable) > limits.WHEEL_SOURCE_BYTES:
        most = limits.WHEEL_SOURCE_BYTES // limits.MB
        raise InputError(f"{filename} holds more Python source than the limit of {most} MB")
    try:
        texts = {path: archive.read(wheel, sources[path]) for path in readable}
        tables = [
            decode(archive.read(wheel, wheel.NameToInfo[n])) if n in wheel.NameToInfo else ""
            for n in (operators.SCHEMAS, operators.FORMULAS)
        ]
    except InputError as error:
        raise InputError(f"{filename}: {error}") from error
    unread = Module({}, open=True, problem=f"larger than the limit of {limits.MEMBER_BYTES // limits.MB} MB")
    surface = Surface(
        package=canonical(printable(name)),
        version=versions.normalise(parsed),
        filename=filename,
        files={path: (member.CRC, unread) for path, member in sources.items()},
        compiled=frozenset(archive.compiled(wheel.namelist())),
        operators=operators.read(*tables),
    )
    return surface, {path: texts.get(path) for path in fresh}


def _cache_file(folder: Path, key: object) -> Path:
    return folder / f"{digest(key, code_version(tracker.apidiff.api, operators, text))}.gz"


def cached(folder: Path, key: object) -> Surface | None:
    try:
        found = definitions.unpickled(gzip.decompress(_cache_file(folder, key).read_bytes()))
    except Exception:  # Whatever is wrong with it, the wheel can be read again.
        return None
    return found if isinstance(found, Surface) else None


def cache(folder: Path, key: object, surface: Surface) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    _cache_file(folder, key).write_bytes(gzip.compress(pickle.dumps(surface), 1))
