"""Finds the settings, flags and commands that the new versions no longer take."""

import ast
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from tracker.check import readers
from tracker.check.configuration.judge import Judge
from tracker.check.configuration.problems import Problem, reason
from tracker.check.configuration.stored import Removals
from tracker.check.detectors import resolved, stored
from tracker.check.detectors.advice import advice
from tracker.check.detectors.base import Hit, Scene
from tracker.check.project.configs import family
from tracker.check.readers import configs
from tracker.check.readers.base import Scanned
from tracker.check.readers.configs import code
from tracker.check.readers.configs.documents import RUNS, TARGETS
from tracker.check.readers.configs.written import VARIABLE, Command, Target, Written, flags
from tracker.check.readers.python import file as python_file
from tracker.check.readers.python.source import Source, describe
from tracker.check.readers.python.values import Use
from tracker.check.report import Unchecked
from tracker.check.resolving.explaining import on_the_spot
from tracker.errors import InputError
from tracker.util import parallel, stack
from tracker.util.text import decode, plural

# What makes a document worth parsing, whichever package moves.
_SIGNS = re.compile(
    rf"""--[a-z]|\b{VARIABLE}|\b(?:{"|".join(TARGETS)}|(?:\w+_)?{RUNS}|tasks)["']?[ \t]*[:=\]]"""
)
_Result = Hit | Unchecked


def detect(scene: Scene) -> Iterator[_Result]:
    own = {*scene.project.tree.configs, *scene.project.tree.code}
    paths = [file.path for file in scene.files if file.path in own]
    moving = [span for span in scene.changes if span.old != span.new]
    read = scene.sides.moving.values() if scene.sides else ()
    if scene.sides:
        with parallel.collector_paused():
            found = list(_from_wheels(scene, Judge(scene.sides, scene.project.tree.configs), paths))
        yield from (replace(one, in_settings=True) if isinstance(one, Hit) else one for one in found)
    if unread := {span: scene.changes[span] for span in moving if span not in read}:
        yield from _from_stored(replace(scene, changes=unread, sides=None), paths)


def _from_wheels(scene: Scene, judge: Judge, paths: Sequence[Path]) -> Iterator[_Result]:
    files, gaps = _read(scene, paths, lambda text: bool(_SIGNS.search(text)) or judge.may_matter(text))
    yield from gaps
    names: list[Scanned] = []
    for written in files.values():
        names.append(Scanned(written.path, references=[_call(written, one) for one in written.targets]))
        for command in written.commands:
            for call in judge.calls(written, command):
                yield from (_hit(scene, written, one, command) for one in judge.of_call(written, call))
                if call.module:
                    use = Use(call.module, call.word.line, "resolved", role="import")
                    use.modules = call.module.count(".") + 1
                    names[-1].references.append(_placed(written, use, command))
    given = [path for path in paths if path in judge.readers and path not in files]
    files |= _read(scene, given, lambda _: True)[0]
    for written in files.values():
        found = [one for section in written.sections for one in judge.of_section(written, section)]
        yield from (_hit(scene, written, one) for one in (*found, *judge.of_variables(written)))
        if written.skipped and _skipped_may_matter(scene, judge, written):
            yield _gap(scene, written.path, f"line {written.skipped[0]}")
    for hit in resolved.detect(replace(scene, files=names)):
        yield replace(hit, reason=hit.reason.replace("it is imported", "it is run"))


def _from_stored(scene: Scene, paths: Sequence[Path]) -> Iterator[_Result]:
    removals = Removals((change for some in scene.changes.values() for change in some), scene.own)
    packages = ", ".join(span.package for span in scene.changes)
    files, gaps = _read(scene, paths, lambda text: removals.may_matter(text) or _names_a_package(scene, text))
    yield from gaps
    unsure = []
    for written in files.values():
        given = [setting for command in written.commands for setting in flags(command)]
        settings = [*given, *(setting for section in written.sections for setting in section.settings)]
        for setting in settings:
            for change, trigger in removals.of(setting):
                use = _placed(written, Use(trigger.symbol, setting.line, "resolved"))
                told = f"{reason(setting)}, and the code uses that class"
                yield Hit(written.path, use, change, trigger, "medium", told, advice(change, []))
        runs = any(_runs_a_package(scene, command) for command in written.commands)
        if runs or any(removals.may_matter(one.name) and not any(removals.of(one)) for one in settings):
            unsure.append(scene.project.tree.relative(written.path))
    calls = [Scanned(one.path, [_call(one, target) for target in one.targets]) for one in files.values()]
    yield from stored.detect(replace(scene, files=calls))
    if unsure:
        more = f" and {plural(len(unsure) - 1, 'other file')}" if unsure[1:] else ""
        message = f"the settings and commands in {unsure[0]}{more}, which need the wheels of {packages}"
        yield Unchecked(kind="file", path=unsure[0], message=message)


def _read(
    scene: Scene, paths: Sequence[Path], wanted: Callable[[str], bool]
) -> tuple[dict[Path, Written], list[Unchecked]]:
    """Scripts are few, and all are read. Of the documents, only those that are `wanted`."""
    files, gaps = {}, []
    is_code = set(scene.project.tree.code)
    for path in paths:
        try:
            data = readers.content(path, scene.interest)
            text = decode(data)
            if path not in is_code:
                if family(path) not in ("yaml", "json", "table") or wanted(text):
                    files[path] = configs.read(path, text)
            elif _has_commands(scene, path, text):
                files[path] = configs.read_code(path, stack.with_room(partial(readers.source_of, path, data)))
        except Exception as error:  # Even a fault of our own costs only this file, and the report names it.
            was_named = path in is_code and any(file.path == path and file.problems for file in scene.own)
            why = str(error).removeprefix(f"{path}: ") if isinstance(error, InputError) else describe(error)
            gaps += [] if was_named else [_gap(scene, path, why)]
    return files, gaps


def _has_commands(scene: Scene, path: Path, text: str) -> bool:
    if path.suffix == ".ipynb":
        return code.may_matter(text) or re.search(r"!\w|%(?:%|env|set_env|run|sx|system)", text) is not None
    # Without wheels, only a command that names a package, or passes a long flag, can tell anything.
    return code.may_matter(text) and bool(scene.sides or re.search(r"--[a-z]|-cli\b", text))


def _gap(scene: Scene, file: Path, why: str) -> Unchecked:
    path = scene.project.tree.relative(file)
    return Unchecked(kind="file", path=path, message=f"the settings in {path}, which does not parse ({why})")


def _skipped_may_matter(scene: Scene, judge: Judge, written: Written) -> bool:
    lost = "\n".join(line for number in written.skipped for line in written.lines[number - 1 : number])
    runs = re.search(rf"--[a-z]|-cli\b|\b(?:{'|'.join(TARGETS)})\b", lost)
    return judge.may_matter(lost) or bool(runs and _names_a_package(scene, "\n".join(written.lines)))


def _names_a_package(scene: Scene, text: str) -> bool:
    return any(module.partition("_")[0] in text for module in scene.interest.modules)


def _runs_a_package(scene: Scene, command: Command) -> bool:
    """Without its wheel, a package's commands are taken to start as its name does."""
    modules = "|".join(re.escape(span.package.partition("-")[0]) for span in scene.changes)
    words = " ".join(word.text for word in command)
    return re.search(rf"(?:^|-m |exec )(?:{modules})(?:[\w./:-]* .*--\w|-cli\b)", words) is not None


def _call(written: Written, target: Target) -> Use:
    """Whatever makes the call may add arguments of its own."""
    use = Use(target.name.text, target.name.line, "resolved", called=True)
    use.more_keywords = use.more_positional = True
    for one in target.keywords:
        use.keywords[one.written] = (
            repr(one.value) if re.fullmatch(r"[a-z][\w.-]*", one.value or "") else None
        )
        use.keyword_lines[one.written] = one.line
    lines = [use.line, *use.keyword_lines.values()]
    return _within(written, use, (min(lines), max(lines)))


def _placed(written: Written, use: Use, command: Command = ()) -> Use:
    """A continued line cannot hold a comment, so an ignore counts for the whole of its command."""
    first = last = use.line
    while command and first > 1 and written.lines[first - 2].rstrip().endswith("\\"):
        first -= 1
    while command and last < len(written.lines) and written.lines[last - 1].rstrip().endswith("\\"):
        last += 1
    return _within(written, use, (first, last))


def _within(written: Written, use: Use, span: tuple[int, int]) -> Use:
    use.span = span
    python_file.locate(use, Source(ast.Module([], []), written.lines, "", written.places))
    return use


def _hit(scene: Scene, written: Written, problem: Problem, command: Command = ()) -> Hit:
    broken = problem.broken
    use = _placed(written, Use(broken.fact.names[0], problem.line, "resolved"), command)
    if broken.found.name:
        return resolved.hit(scene, Scanned(written.path), use, broken)
    assert scene.sides
    change = on_the_spot(scene.sides.blame(broken.found.module), broken.fact)
    return Hit(written.path, use, change, change.triggers[0], broken.confidence, broken.reason, direct=True)
