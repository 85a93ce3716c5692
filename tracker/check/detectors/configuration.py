"""Reads configuration and command lines into references, which meet changes as those of Python do."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

from tracker.apidiff.commands.parsers import option_name
from tracker.check.configuration import offline
from tracker.check.configuration.classes import NAMED_FOR_SETTINGS
from tracker.check.configuration.references import ConfigReferences
from tracker.check.detectors import resolved, stored
from tracker.check.detectors.base import CheckContext, Detection
from tracker.errors import InputError
from tracker.model.references import VARIABLE_NAME
from tracker.model.report import Unchecked
from tracker.usage import readers
from tracker.usage.project.configs import family
from tracker.usage.readers import configs
from tracker.usage.readers.configs import code
from tracker.usage.readers.configs.config_file import ConfigFile
from tracker.usage.readers.configs.documents import RUNS, TARGETS
from tracker.usage.readers.python.source import describe
from tracker.util import stack
from tracker.util.text import decode, plural

# What makes a document worth parsing, whichever package moves.
_SIGNS = re.compile(
    rf"""--[a-z]|\b{VARIABLE_NAME}|\b(?:{"|".join(TARGETS)}|(?:\w+_)?{RUNS}|tasks)["']?[ \t]*[:=\]]"""
)
_RUNS_SOMETHING = re.compile(rf"--[a-z]|-cli\b|\b(?:{'|'.join(TARGETS)})\b")
_NOTEBOOK_SHELL = re.compile(r"!\w|%(?:%|env|set_env|run|sx|system)")


def detect(context: CheckContext) -> Iterator[Detection | Unchecked]:
    own = {*context.project.tree.configs, *context.project.tree.code}
    paths = [file.path for file in context.files if file.path in own]
    unread = {span: changes for span, changes in context.changes.items() if span.old != span.new}
    if context.apis:
        yield from _with_wheels(context, ConfigReferences(context.apis, context.project.tree.configs), paths)
        for span in context.apis.moving.values():
            unread.pop(span, None)
    if unread:
        yield from _without_wheels(replace(context, changes=unread, apis=None), paths)


def _with_wheels(
    context: CheckContext, references: ConfigReferences, paths: Sequence[Path]
) -> Iterator[Detection | Unchecked]:
    files, gaps = _read(context, paths, lambda text: bool(_SIGNS.search(text)) or references.may_matter(text))
    yield from gaps
    for file in files:
        file.references += references.of_command_lines(file)
    unread = set(references.given_to).intersection(paths) - {file.path for file in files}
    files += _read(context, sorted(unread), lambda _: True)[0]
    for file in files:
        file.references += references.of_sections(file)
        file.references = [found for found in file.references if not references.is_read_by_project(found)]
        if file.skipped and _skipped_may_matter(context, references, file):
            yield _gap(context, file.path, f"line {file.skipped[0]}")
    yield from _worded(resolved.detect(replace(context, files=[file.scanned() for file in files])))


def _without_wheels(context: CheckContext, paths: Sequence[Path]) -> Iterator[Detection | Unchecked]:
    packages = [span.package for span in context.changes]
    fields, symbols = set(), set()
    for word, _, trigger in stored.triggers(chain(*context.changes.values())):
        symbols.add(trigger.symbol)
        if (
            trigger.when == "passed"
            and "_" in (trigger.parameter or "")
            and NAMED_FOR_SETTINGS.fullmatch(word)
        ):
            fields.add(trigger.parameter)

    def is_wanted(text: str) -> bool:
        words = set(map(option_name, re.findall(r"[\w-]+", text)))
        return bool(words & fields or words & symbols) or _names_a_package(context, text)

    files, gaps = _read(context, paths, is_wanted)
    yield from gaps
    classes = offline.settings_classes(context.own)
    unsure = set()
    for file in files:
        for reference in file.references:
            if reference.role == "shell":
                reference.caveat = offline.NO_WHEELS
        file.references += offline.of_settings(file, classes)
        for words in file.commands:
            run = list(offline.of_command_line(words, packages))
            file.references += run
            if any(reference.setting or reference.route.endswith("-cli") for reference in run):
                unsure.add(file.path)
    detections = list(_worded(stored.detect(replace(context, files=[file.scanned() for file in files]))))
    yield from detections
    matched = {(detection.path, detection.trigger.parameter) for detection in detections}
    for file in files:
        if any(key.name in fields and (file.path, key.name) not in matched for key in file.settings()):
            unsure.add(file.path)
    if unsure:
        first = context.project.tree.relative(min(unsure))
        more = f" and {plural(len(unsure) - 1, 'other file')}" if len(unsure) > 1 else ""
        message = (
            f"the settings and commands in {first}{more}, which need the wheels of {', '.join(packages)}"
        )
        yield Unchecked(kind="file", path=first, message=message)


def _worded(detections: Iterable[Detection]) -> Iterator[Detection]:
    """Rewords reasons that speak of Python's imports and keywords."""
    for detection in detections:
        reason = detection.match.reason.replace("it is imported", "it is run")
        if setting := detection.reference.setting:
            verb = "passed" if setting.startswith("--") else "set"
            reason = reason.replace(
                f"`{detection.trigger.parameter}` is passed", f"`{setting}` is {verb} here"
            )
        yield replace(detection, match=detection.match._replace(reason=reason), in_settings=True)


def _read(
    context: CheckContext, paths: Sequence[Path], is_wanted: Callable[[str], bool]
) -> tuple[list[ConfigFile], list[Unchecked]]:
    """Scripts are few, and all are read. Of the documents, only those that are wanted."""
    files, gaps = [], []
    code_files = set(context.project.tree.code)
    already_named = {file.path for file in context.own if file.problems}
    for path in paths:
        try:
            data = readers.content(path, context.scan_filter)
            text = decode(data)
            if path not in code_files:
                if family(path) not in ("yaml", "json", "table") or is_wanted(text):
                    files.append(configs.read(path, text))
            elif _has_commands(context, path, text):
                files.append(configs.read_code(path, stack.with_room(partial(readers.source_of, path, data))))
        except Exception as error:  # Even a fault of our own costs only this file, and the report names it.
            why = str(error).removeprefix(f"{path}: ") if isinstance(error, InputError) else describe(error)
            if path not in already_named:
                gaps.append(_gap(context, path, why))
    return files, gaps


def _has_commands(context: CheckContext, path: Path, text: str) -> bool:
    if path.suffix == ".ipynb":
        return code.may_matter(text) or bool(_NOTEBOOK_SHELL.search(text))
    # Without wheels, only a command that names a package, or passes a long flag, can tell anything.
    return code.may_matter(text) and bool(context.apis or re.search(r"--[a-z]|-cli\b", text))


def _gap(context: CheckContext, file: Path, why: str) -> Unchecked:
    path = context.project.tree.relative(file)
    return Unchecked(kind="file", path=path, message=f"the settings in {path}, which does not parse ({why})")


def _skipped_may_matter(context: CheckContext, references: ConfigReferences, file: ConfigFile) -> bool:
    skipped = set(file.skipped)
    lost = "\n".join(line for number, line in enumerate(file.lines, 1) if number in skipped)
    if _RUNS_SOMETHING.search(lost) and _names_a_package(context, "\n".join(file.lines)):
        return True
    return references.may_matter(lost)


def _names_a_package(context: CheckContext, text: str) -> bool:
    return any(module.partition("_")[0] in text for module in context.scan_filter.modules)
