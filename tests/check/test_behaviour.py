"""Changes of behaviour that docstrings, warnings and new parameters tell, and what stands in the way."""

import textwrap

import pytest
import rows

pytestmark = pytest.mark.xdist_group("behaviour")


def function(signature, docstring="", body="return go(x, NAME)"):
    text = f'"""Works.\n\n{docstring}\n"""\n{body}'
    return f"def f({signature}):\n{textwrap.indent(text, '    ')}\n"


def entry(text, default="None", kind="str", **more):
    docstring = f"Parameters\n----------\nNAME : {kind}\n{textwrap.indent(text, '    ')}"
    return function(f"x, NAME={default}", docstring, **more)


def changed(text, version="2.0", directive="versionchanged"):
    return f".. {directive}:: {version}\n   {text}"


def whole(text):
    return function("x, NAME=None", f"{text}\n\nArgs:\n    NAME: A way.")


PLAIN = entry("A way, such as 'fast' or 'safe'.")
ON_FAST = entry("A way, such as 'fast' or 'safe'.\n\n" + changed("'fast' now rounds down."))
DOCUMENTED, EXPIRED = "medium change-documented", "medium warning-expired"
WARNS = "def f(x, NAME=None):\n {}\n return x"
SOON = "warn('NAME will change to sorting', FutureWarning)"
SILENT = WARNS.format("pass")
META = "class Meta(type):\n def __call__(cls, **k):\n  {}\n"
OUTPUT = META + "class C(metaclass=Meta):\n def __init__(self, new=1): ..."
TAKES = "class C:\n def __init__(self, NAME=1): ..."
LOSES = "def f(NAME=1): ...", "def f(): ..."
ONE_OF = "KINDS = {}\ndef f(kind):\n if kind not in KINDS: raise ValueError(kind)\nKEPT = 'cubic'"
UNLISTED = ONE_OF.format("('cubic', 'linear')"), ONE_OF.format("('linear',)")
UNKNOWN = "medium value-unknown"
EVENT = "class CLASS:\n    def on_NAME(self, fn, {}=None): ...\n"
RENAMED = EVENT.format("_NAME"), EVENT.format("script")
SUMS = "def f(a):\n if isinstance(a, _gentype): {}\n return a"
ON_GENERATORS = SUMS.format("pass"), SUMS.format("raise TypeError('no generator')")
STUB = "# A stub\ndef f({}):\n 'Counts.\\n\\nArgs:\\n    NAME: The first.'"
FRAME = "class Column:\n {}\nclass C:\n def __getitem__(self, name) -> Column: ..."

ROWS = [
    # A dated note concerns the calls that it speaks of
    (PLAIN, ON_FAST, "w.f(1, NAME='fast')", DOCUMENTED),
    (PLAIN, ON_FAST, "w.f(1, 'fast')", DOCUMENTED),
    (PLAIN, ON_FAST, "w.f(1, NAME='safe')", None),
    (PLAIN, ON_FAST, "w.f(1)", None),
    (ON_FAST, ON_FAST, "w.f(1, NAME='fast')", None),
    (PLAIN, ON_FAST.replace("2.0", "0.9"), "w.f(1, NAME='fast')", None),
    (PLAIN, entry(changed("The default is now to sort.")), "w.f(1)", DOCUMENTED),
    (PLAIN, entry(changed("The default is now to sort.")), "w.f(1, 'safe')", None),
    (PLAIN, entry(changed("Added support for lists.")), "w.f(1, [])", None),
    (whole(""), whole(changed("Missing values are no longer filled.")), "w.f(1)", DOCUMENTED),
    (whole(""), whole(changed("Now returns NaN for empty input.")), "w.f(1)", None),
    (whole(""), whole(changed("``NAME`` is now deprecated.")), "w.f(1, 2)", "medium argument-deprecated"),
    (whole(""), whole(changed("``NAME`` is now deprecated.")), "w.f(1)", None),
    (whole(""), whole(changed("Use `g`.", directive="deprecated")), "w.f(1)", "high deprecated"),
    # A parameter's changed text
    (PLAIN, entry("This is ignored."), "w.f(1, 2)", DOCUMENTED),
    (PLAIN, entry("This is ignored when x is a list."), "w.f(1, 2)", None),
    (PLAIN, entry("One of the ways: 'safe' or 'fast'."), "w.f(1, 'fast')", None),
    (
        entry("A type.", kind="type, default int8"),
        entry("A type.", kind="type, default bool"),
        "w.f(1)",
        DOCUMENTED,
    ),
    (entry("Defaults to all cores."), entry("Defaults to all of the cores."), "w.f(1)", None),
    (entry("Keys: - low (int, defaults to 0)"), entry("Keys: - high (int, defaults to 1)"), "w.f(1)", None),
    # A warning that is gone
    (WARNS.format(SOON), SILENT, "w.f(1)", EXPIRED),
    (WARNS.format(SOON), WARNS.format(SOON), "w.f(1)", None),
    (WARNS.format(f"if NAME is None: {SOON}"), SILENT, "w.f(1)", EXPIRED),
    (WARNS.format(f"if NAME is None: {SOON}"), SILENT, "w.f(1, NAME=True)", None),
    (WARNS.format("h(NAME)") + f"\ndef h(NAME):\n if NAME is None: {SOON}", SILENT, "w.f(1)", EXPIRED),
    (WARNS.format("warn('This is slow')"), SILENT, "w.f(1)", None),
    # A new parameter
    (function("x"), entry("Pass False for the old behaviour.", "True"), "w.f(1)", "medium parameter-added"),
    (function("x"), entry("Pass True to sort.", "False"), "w.f(1)", None),
    # A default with the same effect
    (entry("A way.", kind="str, default 'error'"), entry("A way.", "'error'"), "w.f(1)", None),
    ("def f(NAME=3): ...", "def f(NAME='warn'): ...", "w.f()", None),
    # What sees a call before the signature does
    (
        TAKES,
        OUTPUT.format("warn('`NAME` is deprecated, use `new`'); k.pop('NAME')"),
        "w.C(NAME=1)",
        "high argument-deprecated",
    ),
    (TAKES, OUTPUT.format("k.pop('NAME')"), "w.C(NAME=1)", "medium parameter-removed"),
    (TAKES, OUTPUT.format("pass"), "w.C(NAME=1)", "high parameter-removed"),
    (
        LOSES[0],
        "from far import wrap\nOLD = 'NAME'\n@wrap\ndef f(): ...",
        "w.f(NAME=1)",
        "medium parameter-removed",
    ),
    (STUB.format("NAME=0"), STUB.format("first=0, /"), "w.f(NAME=1)", None),
    # Code that is ready for it
    (*LOSES, "try: w.f(NAME=1)\nexcept TypeError: w.f()", None),
    (*LOSES, "try: w.f(NAME=1)\nexcept OSError: pass", "high parameter-removed"),
    ("def f(): return [1]", "def f(): return {1: 1}", "a = w.f()", "medium result-replaced"),
    ("def f(): return [1]", "def f(): return {1: 1}", "a = w.f()\nif isinstance(a, dict): a = a[1]", None),
    ("def f(): return [1, 2]", "def f(): return (1, 2)", "a, b = w.f()", None),
    # Values
    (*UNLISTED, "w.f('cubic')", UNKNOWN),
    (*UNLISTED, "w.f('linear')", None),
    (*UNLISTED, "for kind in ['linear', 'cubic']: w.f(kind)", UNKNOWN),
    (*UNLISTED, "p.add_argument('--kind', choices=['linear', 'cubic'])\nw.f(args.kind)", UNKNOWN),
    (entry("Or 'fast'.", body="return NAME == 'fast'"), entry("A way."), "w.f(1, 'fast')", UNKNOWN),
    (*ON_GENERATORS, "w.f(x for x in xs)", "high call-refused"),
    (*ON_GENERATORS, "w.f([x for x in xs])", None),
    (
        "def f(NAME=1): return NAME",
        "def f(NAME=1):\n if NAME != 1: warn('idle')",
        "w.f(NAME=2)",
        "medium keyword-ignored",
    ),
    # A known change is followed
    (*RENAMED, "def g(a): a.start().on_NAME(print, _NAME='x')", "medium parameter-removed"),
    (*RENAMED, "def g(a): a['go'].on_NAME(print, _NAME='x')", "medium parameter-removed"),
    (*RENAMED, "def g(a): a.other(print, _NAME='x')", None),
    (*RENAMED, "def on_NAME(fn, _NAME): ...\ndef g(a): a.on_NAME(print, _NAME='x')", None),
    (FRAME.format("def pad(self): ..."), FRAME.format("pass"), "w.C()['a'].pad()", "high name-removed"),
]


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return rows.check(ROWS, tmp_path_factory.mktemp("behaviour"))


@pytest.mark.parametrize("n", range(len(ROWS)))
def test_row(report, n):
    assert rows.shown(report, n) == {ROWS[n][3]} - {None}, ROWS[n]
