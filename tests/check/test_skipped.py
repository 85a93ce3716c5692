"""Each input hides one call of a removed function. It is found, or else the report says what was not read."""

import ast

import pytest
from test_code import KNOWN

from tracker.util import syntax

CALL = "torch.qr(a)"
BREAKS = f"import torch\n{CALL}\n"


def line_of(text, word=CALL):
    return text[: text.index(word)].count("\n") + 1


def places(report):
    return [(finding.path, finding.line) for finding in report.findings]


def gaps(report):
    return [gap.message for gap in report.unchecked if gap.incomplete]


NEWER = [
    "type X = int\n@",
    "type é = int; @",
    "type X[T, *Ts, **P] = list[@]",
    "type X[\n  T,  # why\n] = (\n  @\n)",
    "def f[T](a: T) -> T:\n  return @",
    "async def f[\n  T: (int, str),\n  U = int,\n] (a):\n  @",
    "def f[\n  T: @](a): ...",
    "class A[T]:\n  x = @",
    "class A[T = @, *Ts = *tuple[int]](B[T], metaclass=M): ...",
    "class A[T]():\n  def f[U](self): @",
    'x = f"{d["k"]}"\n@',
    'x = f"é{d["é"]!r:>{@}} {{a}}"',
    'x = f"{f"{f"{@}"}"}"',
    'x = f"{"\\n".join(a)}" + @',
    'x = f"{\n  a  # it\'s }\n}{(@) = }"',
    'x = f"""\n{d["""k"""]}\n\n{@}\n"""',
    'x = ("é"  # why\n  f"{d["k"]}"\n  rf"\\d{@}"\n  "z").strip()',
    'x = "a" \\\n  f"{@}{d["k"], *b,}"',
    'def f():\n  return f"{d["k"]}{(lambda: @)()}{yield}"',
    'x = t"a {@!r} b"',
    'x = t"" rt"a"; @',
    "try: a\nexcept A, B:\n  @",
    "try: a\nexcept* (A), B,:\n  @",
    "lazy import json\n@",
    'type X = int\n\nx = """\n\nimport a\n\nb\n"""\n\nif a: b\n\nelse: c\n\ndef f[T](): @\n\ny = 1',
    "if a:\n  lazy from json import (\n    loads)\n@",
    "x = [*@ for a in b]",
    "x = {*(a) for a in b}, f(* a for a in @)",
    "x = {**@ for a in b}",
    "match a:\n  case +1 | {+2: b}:\n    @",
    "\x0c\ntype X = \\\n  int\n\x0c\nif a :\n\t@",
]


@pytest.mark.parametrize("code", NEWER)
def test_newer_syntax(tmp_path, code):
    text = "import torch\n" + code.replace("@", CALL)
    (tmp_path / "a.py").write_text(text, encoding="utf-8")
    report = KNOWN.check(tmp_path)
    assert (report.verdict, places(report), gaps(report)) == ("breaks", [("a.py", line_of(text))], [])
    (name,) = (node for node in ast.walk(syntax.parse(text)) if getattr(node, "attr", "") == "qr")
    assert ast.get_source_segment(text, name) == "torch.qr"


DEEP = {
    "sum": lambda n: f"x = {CALL}" + " + a" * 2 * n,
    "elif": lambda n: "if a == 0: x = 0\n" + "elif a == 1: x = 1\n" * n + f"else: {CALL}",
    "methods": lambda n: f"x = {CALL}" + ".b()" * n,
    "subscripts": lambda n: f"x = {CALL}" + "[0]" * n,
    "choices": lambda n: "x = " + "1 if a else " * n + CALL,
    "signs": lambda n: "x = " + "-" * n + CALL,
    "union": lambda n: "def f(a: int" + " | str" * n + f"): {CALL}",
    "brackets": lambda n: "x = " + "[" * 190 + CALL + "]" * 190,
    "blocks": lambda n: "".join(" " * depth + "if a:\n" for depth in range(95)) + " " * 95 + CALL,
    "newer": lambda n: f"type X = int\nx = {CALL}" + " + a" * n,
}


@pytest.mark.parametrize("size", [250, 2500])
@pytest.mark.parametrize("kind", DEEP)
def test_deep_code(tmp_path, kind, size):
    text = f"import torch\n{DEEP[kind](size)}\n"
    (tmp_path / "a.py").write_text(text)
    report = KNOWN.check(tmp_path)
    assert (report.verdict, places(report), gaps(report)) == ("breaks", [("a.py", line_of(text))], [])


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("type X = int\n\nx = 1\n\ndef f(:\n", "line 5: invalid syntax"),
        ("type X = int\nx = " + "-" * 100_000 + "a", "limit of 60,000 tokens"),
        ("x = a" + " + a" * 200_000, "nested deeper than the parser's limit"),
    ],
    ids=["mistake", "newer", "deep"],
)
def test_code_that_cannot_be_read_is_named(tmp_path, code, said):
    (tmp_path / "a.py").write_text(code)
    (gap,) = gaps(KNOWN.check(tmp_path))
    assert gap.startswith("a.py") and said in gap
