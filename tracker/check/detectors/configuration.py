"""Finds the settings, flags and commands that the new versions no longer take."""

import ast
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from tracker.apidiff.diff import Impact
from tracker.check.configuration.judge import Judge
from tracker.check.configuration.problems import Problem, reason
from tracker.check.configuration.stored import Removals
from tracker.check.detectors import resolved, stored
from tracker.check.detectors.advice import advice
from tracker.check.detectors.base import CheckContext, Detection
from tracker.check.explaining import on_the_spot
from tracker.errors import InputError
from tracker.model.confidence import Doubt, Match
from tracker.model.references import Reference
from tracker.model.report import Unchecked
from tracker.usage import readers
from tracker.usage.project.configs import family
from tracker.usage.readers import configs
from tracker.usage.readers.base import ScannedFile
from tracker.usage.readers.configs import code
from tracker.usage.readers.configs.documents import RUNS, TARGETS
from tracker.usage.readers.configs.written import VARIABLE, Command, Target, Written, flags
from tracker.usage.readers.python import file as python_file
from tracker.usage.readers.python.source import Source, describe
from tracker.util import parallel, stack
from tracker.util.text import decode, plural

# What makes a document worth parsing, whichever package moves.
_SIGNS = re.compile(
    rf"""--[a-z]|\b{VARIABLE}|\b(?:{"|".join(TARGETS)}|(?:\w+_)?{RUNS}|tasks)["']?[ \t]*[:=\]]"""
)
_Result = Detection | Unchecked


def detect(context: CheckContext) -> Iterator[_Result]:
    own = {*context.project.tree.configs, *context.project.tree.code}
    paths = [file.path for file in context.files if file.path in own]
    moving = [span for span in context.changes if span.old != span.new]
    read = context.apis.moving.values() if context.apis else ()
    if context.apis:
        with parallel.collector_paused():
            found = list(_from_wheels(context, Judge(context.apis, context.project.tree.configs), paths))
        yield from (replace(one, in_settings=True) if isinstance(one, Detection) else one for one in found)
    if unread := {span: context.changes[span] for span in moving if span not in read}:
        yield from _from_stored(replace(context, changes=unread, apis=None), paths)


def _from_wheels(context: CheckContext, judge: Judge, paths: Sequence[Path]) -> Iterator[_Result]:
    files, gaps = _read(context, paths, lambda text: bool(_SIGNS.search(text)) or judge.may_matter(text))
    yield from gaps
    names: list[ScannedFile] = []
    for written in files.values():
        names.append(ScannedFile(written.path, references=[_call(written, one) for one in written.targets]))
        for command in written.commands:
            for call in judge.calls(written, command):
                yield from (_hit(context, written, one, command) for one in judge.of_call(written, call))
                if call.module:
                    reference = Reference(call.module, call.word.line, role="import")
                    reference.modules = call.module.count(".") + 1
                    names[-1].references.append(_placed(written, reference, command))
    given = [path for path in paths if path in judge.readers and path not in files]
    files |= _read(context, given, lambda _: True)[0]
    for written in files.values():
        found = [one for section in written.sections for one in judge.of_section(written, section)]
        yield from (_hit(context, written, one) for one in (*found, *judge.of_variables(written)))
        if written.skipped and _skipped_may_matter(context, judge, written):
            yield _gap(context, written.path, f"line {written.skipped[0]}")
    for hit in resolved.detect(replace(context, files=names)):
        yield replace(
            hit, match=hit.match._replace(reason=hit.match.reason.replace("it is imported", "it is run"))
        )


def _from_stored(context: CheckContext, paths: Sequence[Path]) -> Iterator[_Result]:
    removals = Removals((change for some in context.changes.values() for change in some), context.own)
    packages = ", ".join(span.package for span in context.changes)
    files, gaps = _read(
        context, paths, lambda text: removals.may_matter(text) or _names_a_package(context, text)
    )
    yield from gaps
    unsure = []
    for written in files.values():
        given = [setting for command in written.commands for setting in flags(command)]
        settings = [*given, *(setting for section in written.sections for setting in section.settings)]
        for setting in settings:
            for change, trigger in removals.of(setting):
                reference = _placed(written, Reference(trigger.symbol, setting.line))
                told = f"{reason(setting)}, and the code uses that class"
                yield Detection(
                    written.path,
                    reference,
                    change,
                    trigger,
                    Match(told, Doubt.PROBABLE_NAME),
                    advice(change, []),
                )
        runs = any(_runs_a_package(context, command) for command in written.commands)
        if runs or any(removals.may_matter(one.name) and not any(removals.of(one)) for one in settings):
            unsure.append(context.project.tree.relative(written.path))
    calls = [ScannedFile(one.path, [_call(one, target) for target in one.targets]) for one in files.values()]
    yield from stored.detect(replace(context, files=calls))
    if unsure:
        more = f" and {plural(len(unsure) - 1, 'other file')}" if unsure[1:] else ""
        message = f"the settings and commands in {unsure[0]}{more}, which need the wheels of {packages}"
        yield Unchecked(kind="file", path=unsure[0], message=message)


def _read(
    context: CheckContext, paths: Sequence[Path], wanted: Callable[[str], bool]
) -> tuple[dict[Path, Written], list[Unchecked]]:
    """Scripts are few, and all are read. Of the documents, only those that are `wanted`."""
    files, gaps = {}, []
    is_code = set(context.project.tree.code)
    for path in paths:
        try:
            data = readers.content(path, context.scan_filter)
            text = decode(data)
            if path not in is_code:
                if family(path) not in ("yaml", "json", "table") or wanted(text):
                    files[path] = configs.read(path, text)
            elif _has_commands(context, path, text):
                files[path] = configs.read_code(path, stack.with_room(partial(readers.source_of, path, data)))
        except Exception as error:  # Even a fault of our own costs only this file, and the report names it.
            was_named = path in is_code and any(file.path == path and file.problems for file in context.own)
            why = str(error).removeprefix(f"{path}: ") if isinstance(error, InputError) else describe(error)
            gaps += [] if was_named else [_gap(context, path, why)]
    return files, gaps


def _has_commands(context: CheckContext, path: Path, text: str) -> bool:
    if path.suffix == ".ipynb":
        return code.may_matter(text) or re.search(r"!\w|%(?:%|env|set_env|run|sx|system)", text) is not None
    # Without wheels, only a command that names a package, or passes a long flag, can tell anything.
    return code.may_matter(text) and bool(context.apis or re.search(r"--[a-z]|-cli\b", text))


def _gap(context: CheckContext, file: Path, why: str) -> Unchecked:
    path = context.project.tree.relative(file)
    return Unchecked(kind="file", path=path, message=f"the settings in {path}, which does not parse ({why})")


def _skipped_may_matter(context: CheckContext, judge: Judge, written: Written) -> bool:
    lost = "\n".join(line for number in written.skipped for line in written.lines[number - 1 : number])
    runs = re.search(rf"--[a-z]|-cli\b|\b(?:{'|'.join(TARGETS)})\b", lost)
    return judge.may_matter(lost) or bool(runs and _names_a_package(context, "\n".join(written.lines)))


def _names_a_package(context: CheckContext, text: str) -> bool:
    return any(module.partition("_")[0] in text for module in context.scan_filter.modules)


def _runs_a_package(context: CheckContext, command: Command) -> bool:
    """Without its wheel, a package's commands are taken to start as its name does."""
    modules = "|".join(re.escape(span.package.partition("-")[0]) for span in context.changes)
    words = " ".join(word.text for word in command)
    return re.search(rf"(?:^|-m |exec )(?:{modules})(?:[\w./:-]* .*--\w|-cli\b)", words) is not None


def _call(written: Written, target: Target) -> Reference:
    """Whatever makes the call may add arguments of its own."""
    reference = Reference(target.name.text, target.name.line, dotted_names=(target.name.text,), called=True)
    reference.more_keywords = reference.more_positional = True
    for one in target.keywords:
        reference.keywords[one.written] = (
            repr(one.value) if re.fullmatch(r"[a-z][\w.-]*", one.value or "") else None
        )
        reference.keyword_lines[one.written] = one.line
    lines = [reference.line, *reference.keyword_lines.values()]
    return _within(written, reference, (min(lines), max(lines)))


def _placed(written: Written, reference: Reference, command: Command = ()) -> Reference:
    """A continued line cannot hold a comment, so an ignore counts for the whole of its command."""
    first = last = reference.line
    while command and first > 1 and written.lines[first - 2].rstrip().endswith("\\"):
        first -= 1
    while command and last < len(written.lines) and written.lines[last - 1].rstrip().endswith("\\"):
        last += 1
    return _within(written, reference, (first, last))


def _within(written: Written, reference: Reference, span: tuple[int, int]) -> Reference:
    reference.span = span
    python_file.locate(reference, Source(ast.Module([], []), written.lines, "", written.places))
    return reference


def _hit(context: CheckContext, written: Written, problem: Problem, command: Command = ()) -> Detection:
    found = problem.change
    reference = _placed(written, Reference(found.names[0], problem.line), command)
    if found.declaration.name:
        return resolved.hit(context, ScannedFile(written.path), reference, Impact(found, problem.match))
    assert context.apis
    change = on_the_spot(context.apis.blame(found.declaration.module), found.fact)
    return Detection(written.path, reference, change, change.triggers[0], problem.match, direct=True)
