"""The part of try_baseline.py that runs in the tried environment, with the standard library alone.

python trial.py CLAIMS.json VERDICTS.jsonl
"""

import contextlib
import dis
import importlib
import inspect
import json
import re
import signal
import sys
import warnings
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from types import CodeType, FrameType
from typing import Any, NoReturn

CONFIRMED, REFUTED, UNTRIED = "confirmed", "refuted", "untried"
SECONDS_TO_IMPORT, SECONDS_TO_CALL = 60, 5
MADE_UP = "no_such_name_anywhere"
MISSING = object()
REFUSAL = re.compile(r"(unexpected|invalid|unknown|passed as) keyword", re.IGNORECASE)

Arguments = tuple[list[object], dict[str, object]]


class Verdict(BaseException):
    """Ends a trial with its outcome and reason. It is no `Exception`, so the tried code lets it pass."""


class Placeholder:
    """An argument that names no file, host or command."""


def find(name: str) -> Any:
    """What `from home import last` gives, or MISSING. Any other failure is raised."""
    home, _, last = name.rpartition(".")
    if not home:
        return importlib.import_module(name)
    holder = find_holder(home)
    if holder is MISSING:
        return MISSING
    if is_dummy(holder):
        raise Verdict(UNTRIED, "dummy object")
    try:
        return getattr(holder, last)
    except (AttributeError, ImportError) as error:
        # A lazy module passes on the failure of the import behind it.
        if isinstance(error, ModuleNotFoundError) or isinstance(error.__cause__, ImportError):
            raise
    return find_module(name)


def find_holder(name: str) -> Any:
    module = find_module(name)
    if module is MISSING:
        return find(name)
    return module


def find_module(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        if not f"{name}.".startswith(f"{error.name}."):
            raise
        return MISSING


def is_dummy(found: object) -> bool:
    """Hugging Face's packages put these in the place of what needs a missing dependency."""
    if type(found).__name__ == "DummyObject":
        return True
    return inspect.isfunction(found) and ".dummy_" in (found.__module__ or "")


def bodies(found: Any) -> list[CodeType]:
    """The code behind a callable's decorators. For a class, its constructors, the nearest first."""
    functions = [found]
    if isinstance(found, property):
        functions = [found.fget]
    elif inspect.isclass(found):
        functions = [vars(base).get(name) for base in found.__mro__ for name in ("__new__", "__init__")]
    codes = [getattr(inspect.unwrap(function), "__code__", None) for function in functions]
    return [code for code in codes if isinstance(code, CodeType)]


def only_raises(found: object) -> bool:
    for code in bodies(found)[:1]:
        return not any(step.opname.startswith("RETURN") for step in dis.get_instructions(code))
    return False


@cache
def instance_attributes(cls: type) -> set[str]:
    """The names that a class declares or assigns, which only an instance may have."""
    names = set()
    for base in cls.__mro__:
        names.update(getattr(base, "__annotations__", ()))
        for function in filter(inspect.isfunction, vars(base).values()):
            for code in bodies(function):
                names.update(s.argval for s in dis.get_instructions(code) if s.opname == "STORE_ATTR")
    return names


def try_module(name: str) -> NoReturn:
    if find_module(name) is not MISSING:
        raise Verdict(REFUTED, "imports")
    if inspect.ismodule(find(name)):
        raise Verdict(UNTRIED, "cannot be imported, but is still an attribute")
    raise Verdict(CONFIRMED, "not found")


def try_name(name: str) -> NoReturn:
    home, _, last = name.rpartition(".")
    found, holder = find(name), find_holder(home)
    if found is MISSING:
        if inspect.isclass(holder) and last in instance_attributes(holder):
            raise Verdict(UNTRIED, "needs an instance")
        raise Verdict(CONFIRMED, "not found")
    if is_dummy(found) or found is None:
        raise Verdict(UNTRIED, "dummy object")
    if inspect.isgetsetdescriptor(found):
        # Compiled code, which may be a stand-in: `numpy.ndarray.ptp` exists, and raises on any array.
        raise Verdict(UNTRIED, "needs an instance")
    if only_raises(found):
        raise Verdict(CONFIRMED, "a stand-in that raises")
    with contextlib.suppress(Exception):
        getattr(holder, MADE_UP)
        raise Verdict(UNTRIED, "its holder answers to any name")
    raise Verdict(REFUTED, f"is a {type(found).__name__} of {getattr(found, '__module__', home)}")


def bound(name: str) -> Any:
    """The callable of that name. A method gets an instance whose constructor has not run."""
    found, holder = find(name), find_holder(name.rpartition(".")[0])
    if found is MISSING or not callable(found):
        raise Verdict(UNTRIED, "no such callable")
    if is_dummy(found):
        raise Verdict(UNTRIED, "dummy object")
    if not inspect.isclass(holder):
        return found
    member = inspect.getattr_static(holder, name.rpartition(".")[2], None)
    if not hasattr(member, "__get__"):
        return found
    try:
        instance = object.__new__(holder)
    except TypeError:
        if inspect.ismethoddescriptor(member) and not bodies(member):
            raise Verdict(UNTRIED, "needs an instance") from None
        instance = Placeholder()
    return member.__get__(instance, holder)


def other_arguments(function: Callable[..., object], value: object) -> Iterator[Arguments]:
    """Ways to fill the rest of a call. Each required one is left out in turn, as it may be the new name."""
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):
        parameters = []
    named = [p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    required = [p for p in named if p.default is p.empty]
    choices = [required, *([p for p in required if p is not omitted] for omitted in required)]
    choices += [[p] for p in named[:3]]
    for chosen in choices:
        positional = [value for p in chosen if p.kind is p.POSITIONAL_ONLY]
        yield positional, {p.name: value for p in chosen if p.kind is not p.POSITIONAL_ONLY}


def stopper(function: object, keyword: str, value: object) -> Callable[[FrameType, str, object], None]:
    """A trace hook that ends the call on entering the function's own code, before its first line."""
    codes = bodies(function)

    def on_call(frame: FrameType, event: str, argument: object) -> None:
        if not any(frame.f_code is code for code in codes):
            return
        arguments = inspect.getargvalues(frame)
        if keyword in arguments.locals.get(arguments.keywords, ()):
            if inspect.isclass(function):
                return  # A base's constructor may yet refuse it.
            raise Verdict(UNTRIED, "goes into **kwargs")
        for name in arguments.args:
            if isinstance(value, Placeholder) and arguments.locals.get(name) is value:
                raise Verdict(REFUTED, f"arrives as {name}")
        if frame.f_code is codes[0]:
            raise Verdict(REFUTED, "is taken by a wrapper")
        raise Verdict(UNTRIED, "goes into **kwargs")

    return on_call


def call(function: Any, others: Arguments, keyword: str, value: object) -> Exception | None:
    """Returns what the call raised."""
    positional, keywords = others
    sys.settrace(stopper(function, keyword, value))
    try:
        function(*positional, **{**keywords, keyword: value})
    except Exception as error:
        return error
    finally:
        sys.settrace(None)
    return None


def is_refusal(error: Exception | None, keyword: str) -> bool:
    text = str(error)
    return isinstance(error, TypeError) and f"'{keyword}'" in text and bool(REFUSAL.search(text))


def try_keyword(name: str, keyword: str) -> NoReturn:
    function = bound(name)
    signal.alarm(SECONDS_TO_CALL)
    # A wrapper may check the value, and compiled code has to run to its end, so a number is tried too.
    for make_value in (Placeholder, lambda: 1):
        for others in other_arguments(function, make_value()):
            error = call(function, others, keyword, make_value())
            if is_refusal(error, keyword):
                raise Verdict(CONFIRMED, "TypeError")
            if error is not None:
                continue
            if isinstance(call(function, others, MADE_UP, 1), TypeError):
                raise Verdict(REFUTED, "the call returns")
            raise Verdict(UNTRIED, "takes any keyword")
    raise Verdict(UNTRIED, f"the call fails otherwise: {error!r:.150}")


def judge(what: str, name: str, parameter: str) -> tuple[str, str]:
    signal.alarm(SECONDS_TO_IMPORT)
    try:
        if what == "module-removed":
            try_module(name)
        if what == "name-removed":
            try_name(name)
        try_keyword(name, parameter)
    except Verdict as verdict:
        return verdict.args
    except (Exception, SystemExit) as error:
        return UNTRIED, f"cannot be imported: {(error.__cause__ or error)!s:.150}"
    finally:
        signal.alarm(0)


def stay_offline(event: str, arguments: object) -> None:
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"):
        raise OSError("The trial runs offline.")


def time_out(number: int, frame: FrameType | None) -> NoReturn:
    raise Verdict(UNTRIED, "out of time")


def main() -> None:
    claims, verdicts = map(Path, sys.argv[1:])
    warnings.simplefilter("ignore")
    sys.addaudithook(stay_offline)
    signal.signal(signal.SIGALRM, time_out)
    with verdicts.open("a", encoding="utf-8") as output:
        for what, name, parameter in json.loads(claims.read_text("utf-8")):
            print(json.dumps(judge(what, name, parameter)), file=output, flush=True)


if __name__ == "__main__":
    main()
