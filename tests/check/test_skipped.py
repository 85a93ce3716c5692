"""Each input hides one call of a removed function. It is found, or else the report says what was not read."""

import ast
import json
import shutil
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from known import CONFIG, Known
from test_check import app  # noqa: F401
from test_code import KNOWN

from tracker import Tracker, TrackerError
from tracker.check.pipeline import check
from tracker.model.changes import ChangeList
from tracker.usage import readers
from tracker.usage.project import kinds, project
from tracker.usage.project.options import Options
from tracker.util import newer_syntax, syntax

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


LONG = {
    "class": (
        "class A[T]:\n",
        "    @overload\n    @final\n    def f[U: int](\n        self, a: U\n    ) -> U: ...\n",
        "    ",
    ),
    "nested": ("if a:\n\tclass A:\n", '\t\tdef f[U](self):\n\t\t\t"""\n\t\tText\n\t\t"""\n', "else:\n\t"),
    "no blank lines": ("", "type X[T] = list[T]\n# Why\n", ""),
}


@pytest.mark.parametrize("kind", LONG)
def test_newer_syntax_beyond_the_limit_is_read_statement_by_statement(monkeypatch, kind):
    monkeypatch.setattr(newer_syntax, "_MOST_TOKENS", 200)
    head, member, last = LONG[kind]
    text = f"{head}{member * 50}{last}def g[T: {CALL}](): ...\n"
    tree = syntax.parse(text)
    (name,) = (node for node in ast.walk(tree) if getattr(node, "attr", "") == "qr")
    assert (name.lineno, ast.get_source_segment(text, name)) == (line_of(text), "torch.qr")
    monkeypatch.undo()
    assert ast.dump(tree, include_attributes=True) == ast.dump(syntax.parse(text), include_attributes=True)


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
        ("type X = " + "-" * 100_000 + "a", "limit of 60,000 tokens"),
        ("x = a" + " + a" * 200_000, "nested deeper than the parser's limit"),
    ],
    ids=["mistake", "newer", "deep"],
)
def test_code_that_cannot_be_read_is_named(tmp_path, code, said):
    (tmp_path / "a.py").write_text(code)
    (gap,) = gaps(KNOWN.check(tmp_path))
    assert gap.startswith("a.py") and said in gap


def write(files):
    """A value that starts with `-> ` makes a link, and None a folder."""
    for name, content in files.items():
        path = Path("app", name)
        path.parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            path.mkdir()
        elif not content.startswith("-> "):
            path.write_text(content, encoding="utf-8")
        elif sys.platform == "win32":
            pytest.skip("needs links")
        else:
            path.symlink_to(content[3:])


def run(files, path="app", from_=("torch==1.0",), **options):
    write(files)
    return check(
        project.read([Path(path)], CONFIG, Options(from_, ["torch==2.9.1"], **options)), KNOWN.lookups
    )


def git(*words, cwd="app"):
    if not shutil.which("git"):
        pytest.skip("needs git")
    subprocess.run(["git", *words], cwd=cwd, check=True, capture_output=True)


VENV = {
    "pyvenv.cfg": "",
    ".gitignore": "*",
    "bin/activate": "",
    "bin/tool.py": BREAKS,
    "lib/python3.11/a.py": BREAKS,
}
SOURCE_AND_VENV = {f"src/{name}": content for name, content in VENV.items()}


@pytest.mark.parametrize(
    ("files", "found"),
    [
        ({"src": "-> ../tree", "../tree/pkg/deep/a.py": BREAKS}, ["src/pkg/deep/a.py"]),
        ({"src": "-> ../tree", "../tree/on": "-> ../far", "../far/a.py": BREAKS}, ["src/on/a.py"]),
        (
            {"a": "-> ../tree/sub", "b": "-> ../tree", "../tree/sub/x.py": "", "../tree/y.py": BREAKS},
            ["b/y.py"],
        ),
        ({"src": "-> build/src", "build/src/a.py": BREAKS, ".gitignore": "build/"}, ["src/a.py"]),
        ({"a": "-> z", "z/a.py": BREAKS, "z/self": "-> .", "z/up": "-> .."}, ["z/a.py"]),
        ({"a.py": BREAKS, "w.safetensors": "-> gone", "data": "-> gone", ".gitignore": "data/"}, ["a.py"]),
        ({"src/pyvenv.cfg": "", "src/a.py": BREAKS}, ["src/a.py"]),
        (
            {**SOURCE_AND_VENV, "src/pkg/a.py": BREAKS, "src/lib/b.py": BREAKS},
            ["src/lib/b.py", "src/pkg/a.py"],
        ),
        ({**SOURCE_AND_VENV, "a.py": BREAKS}, ["a.py"]),
        ({**VENV, "a.py": BREAKS}, ["a.py"]),
        ({"src/conda-meta": None, "src/a.py": BREAKS}, ["src/a.py"]),
        ({"e/conda-meta": None, "e/bin/python": "", "e/pkgs/a.py": BREAKS, "a.py": BREAKS}, ["a.py"]),
        ({"train": f"#!/usr/bin/env -S uv run --script\n{BREAKS}"}, ["train"]),
        ({"train-1.2": f"#!/usr/bin/env -S pipx run\n{BREAKS}"}, ["train-1.2"]),
        ({"train": f"# /// script\n# ///\n{BREAKS}", "run": f"#!/bin/sh\n{BREAKS}"}, ["train"]),
        ({"a.py": BREAKS, "a.cpp": "#include <vector>\n// #include <torch/a.h>"}, ["a.py"]),
    ],
)
def test_files_that_are_found(files, found):
    report = run(files)
    assert ([path for path, _ in places(report)], gaps(report)) == (found, [])


def test_a_script_may_be_named():
    report = run({"train": f"#!/usr/bin/env -S uv run\n{BREAKS}"}, "app/train")
    assert places(report) == [("train", 3)]


SUBMODULE = '[submodule "x"]\n\tpath = vendor/x\n'


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"src": "-> gone"}, "src: the link cannot be followed"),
        ({"b.py": "-> gone.py"}, "b.py: the link cannot be followed"),
        ({"requirements.txt": "-> gone"}, "requirements.txt: the link cannot be followed"),
        ({"loop": "-> loop"}, "loop: the link cannot be followed"),
        ({"up": "-> .."}, "up: it links to a folder around the project"),
        ({"data": "-> ../set", **{f"../set/{n}.jpg": "" for n in range(9)}}, "data: its first 5 files"),
        ({".gitmodules": SUBMODULE, "vendor/x": None}, "vendor/x: the submodule is empty"),
        ({".gitmodules": SUBMODULE}, "vendor/x: the submodule is empty"),
        (
            {".git": None, ".gitignore": "models/", "models/a.py": BREAKS},
            "models: it is ignored, and git could",
        ),
        ({"op.cpp": "#include <torch/extension.h>"}, "compiled sources that use torch: op.cpp"),
        ({"op.cu": ' # include "ATen/ATen.h"', "op.h": "#include<c10/A.h>"}, "use torch: op.cu, op.h"),
        ({f"{n}.pyx": "from torch import qr" for n in range(5)}, "0.pyx, 1.pyx, 2.pyx and 2 more"),
        ({"b.py": "# /// script\n# dependencies = [\n# ///"}, "b.py: not valid TOML"),
        ({"b.py": "# /// script\n# dependencies = []\n"}, "b.py:1: its script header has no closing"),
        ({"pixi.lock": "packages: [a"}, "pixi.lock:"),
        ({"conda-lock.yml": "- " * 100_000}, "limit of 40 levels"),
        ({"pyproject.toml": "[project"}, "pyproject.toml: not valid TOML"),
    ],
)
def test_what_cannot_be_had_is_named_and_hides_nothing_else(monkeypatch, files, said):
    monkeypatch.setattr(kinds, "SEARCHED_ENTRIES", 5)
    report = run({"z.py": "", **files})
    assert (report.verdict, [said in gap for gap in gaps(report)]) == ("incomplete", [True])
    assert places(run({"z.py": BREAKS})) == [("z.py", 2)]


@pytest.mark.parametrize("files", [{"README.md": ""}, {".gitignore": "*", "a.py": BREAKS}])
def test_no_file_read_at_all(files):
    report = run(files)
    assert (report.verdict, ["no Python file" in gap for gap in gaps(report)]) == ("incomplete", [True])


@pytest.mark.parametrize("owner", ["0", "1"], ids=["ours", "another's"])
def test_tracked_files_under_an_ignored_folder(monkeypatch, owner):
    script = f"#!/usr/bin/python\n{BREAKS}"
    write({".gitignore": "models/", "models/x/a.py": BREAKS, "models/run": script, "models/x/no.py": BREAKS})
    write({"sub/.gitignore": "*.py", "sub/b.py": BREAKS})
    git("init")
    git("add", "-f", "models/x/a.py", "models/run")
    git("init", cwd="app/sub")
    git("add", "-f", "b.py", cwd="app/sub")
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", owner)
    report = run({})
    assert (places(report), gaps(report)) == ([("models/run", 3), ("models/x/a.py", 2), ("sub/b.py", 2)], [])


def test_a_sparse_checkout():
    write({"a.py": "", "far/b.py": BREAKS})
    git("init")
    git("add", ".")
    git("update-index", "--skip-worktree", "far/b.py")
    shutil.rmtree("app/far")
    assert gaps(run({})) == ["far/b.py: the checkout is sparse, and lacks 1 code file in all"]


SITE = ".venv/lib/python3.11/site-packages"
EDITABLE = {
    "_addon.pth": lambda root: f"# why\nimport os\n{root}\n",
    "addon.egg-link": lambda root: f"{root}\n.",
    "__editable___addon_finder.py": lambda root: (
        f"MAPPING: dict[str, str] = { ({'addon': str(root / 'addon')}) }"
    ),
    "addon-1.dist-info/direct_url.json": lambda root: json.dumps(
        {"url": root.as_uri(), "dir_info": {"editable": True}}
    ),
}


@pytest.mark.parametrize("record", EDITABLE)
def test_an_editable_install(tmp_path, record):
    files = {
        "a.py": BREAKS,
        f"{SITE}/addon-1.dist-info/METADATA": "Version: 1",
        f"{SITE}/app.pth": str(tmp_path / "app"),
        f"{SITE}/{record}": EDITABLE[record](tmp_path / "my addon"),
    }
    report = run(files, dependencies=True)
    assert ["an editable install points here" in gap for gap in gaps(report)] == [True]
    report = run({"../my addon/addon/core.py": BREAKS}, dependencies=True)
    assert (places(report), gaps(report)) == ([("../my addon/addon/core.py", 2), ("a.py", 2)], [])


def notebook(*cells, metadata=None):
    listed = [{"cell_type": "code", "source": cell.splitlines(keepends=True)} for cell in cells]
    return json.dumps({"cells": listed, "metadata": metadata}, indent=1)


@pytest.mark.parametrize(
    "cell",
    [
        "%%memit\n@",
        "%%memit -r 2 @\npass",
        "%%px --targets 0:2\n@",
        "%%file a.py\n@",
        "%%writefile -a 'my a.py'\n@",
        "%%writefile train\n@",
        "%%timeit -n 10 -r3 x = @\nx",
        "%%timeit -n 10\n@",
        "%%prun -s cumulative -q\n@",
        "%%script python3 --bg\n@",
        "%%some_new_magic --flag\n@",
        "\n# why\n%%capture out\n%%time\n@",
        "%%time\n  x = 1\n  @",
        "%timeit -q -o @",
        "%time for a in b: @",
        "x = %timeit -o @",
        "if a:\n  x, y = %time f(1,\n    @)",
        "%lprun -f train -T out.txt train(@)",
        "%memit @",
        "%px @",
        "!ls \\\n  -l it's\nx = (1\n  % 2\n  != @)",
        "files = !ls (\ntorch.load?\n?torch\n%matplotlib inline\nx = '''\n%%bash\n'''\n@",
        "pip install x\ncd /tmp\n%env A=1\n%sql select count(*) from t\n@",
        '!python -c "import torch; @"',
        "%%bash\necho it's\npython - <<'END'\nimport torch\n@\nEND\nls -l",
        "%time x = 1\ntype X = int\nawait f(@)",
    ],
)
def test_python_in_a_cell(cell):
    foreign = ["%%bash\ntorch.qr(b)", "%%html\n<a>\n", "%%writefile a.yaml\n- torch.qr(b)", "%%sql", ""]
    text = notebook("import torch", *foreign, cell.replace("@", CALL))
    report = run({"a.ipynb": text})
    assert (places(report), gaps(report)) == ([("a.ipynb", line_of(text))], [])
    source = readers.source_of(Path("app/a.ipynb"), Path("app/a.ipynb").read_bytes())
    assert [CALL in line for line in source.code.split("\n")] == [CALL in line for line in source.lines]


@pytest.mark.parametrize("language", ["ipython", "ipython3", "Python", "pyspark", "none", "", None, "julia"])
def test_any_kernel_language(language):
    assert (
        run({"a.ipynb": notebook(BREAKS, metadata={"kernelspec": {"language": language}})}).verdict
        == "breaks"
    )


@pytest.mark.parametrize(("language", "verdict"), [("python", "incomplete"), ("R", "nothing-found")])
def test_a_cell_that_is_not_python(language, verdict):
    text = notebook("%%cython\ncdef int a", metadata={"kernelspec": {"language": language}})
    assert run({"a.ipynb": text}).verdict == verdict


HEADER = '# /// script\n# requires-python = ">=3.9"\n# dependencies = [\n#   "torch{}",\n# ]\n# ///\n'
CONDA = "https://channel.example/linux-64/torch-1.5.0-py3.8_cuda10.2_0.conda"
WHEEL = "https://files.example/torch-1.5.0-cp38-cp38-linux_x86_64.whl"
LOCK = '[[package]]\nname = "torch"\nversion = "{}"\n'


@pytest.mark.parametrize(
    ("files", "place"),
    [
        ({"a.py": "#!/bin/python\n" + HEADER.format("==1.5.0") + BREAKS}, "a.py:5"),
        ({"a.py": HEADER.format(">=1") + BREAKS, "a.py.lock": LOCK.format("1.5.0")}, "a.py.lock:2"),
        ({"a.py": HEADER.format("") + BREAKS, "requirements.txt": "torch==1.5.0"}, "requirements.txt:1"),
        ({"pixi.toml": '[dependencies]\ntorch = "==1.5.0"'}, "pixi.toml:2"),
        (
            {"pixi.toml": '[feature.a.target.linux-64.dependencies]\ntorch = {version = "1.5.*"}'},
            "pixi.toml:2",
        ),
        ({"pixi.toml": '[pypi-dependencies]\ntorch = {version = ">=1.5.0, <2"}'}, "pixi.toml:2"),
        ({"pyproject.toml": '[tool.pixi.dependencies]\ntorch = "1.5.0"'}, "pyproject.toml:2"),
        ({"pixi.lock": f"version: 6\npackages:\n- conda: {CONDA}\n  depends: [a]\n  size: 1"}, "pixi.lock:3"),
        ({"pixi.lock": f"packages:\n- pypi: {WHEEL}\n  name: torch\n  version: 1.5.0"}, "pixi.lock:2"),
        ({"pixi.lock": f"packages:\n- kind: conda\n  name: torch\n  url: {CONDA}"}, "pixi.lock:2"),
        (
            {"conda-lock.yml": "package:\n- dependencies: {a: b}\n  name: torch\n  version: 1.5"},
            "conda-lock.yml:2",
        ),
        ({"gpu.conda-lock.yaml": f"package:\n- url: {CONDA}"}, "gpu.conda-lock.yaml:2"),
        ({"conda-linux-64.lock": f"@EXPLICIT\n{CONDA}#abc"}, "conda-linux-64.lock:2"),
        ({"conda-linux-64.lock": f"@EXPLICIT\n# pip torch @ {WHEEL}#sha256=a"}, "conda-linux-64.lock:2"),
        ({"spec-file.txt": "# platform: linux-64\ntorch=1.5.0=py3.8_0"}, "spec-file.txt:2"),
        ({"Dockerfile": "FROM pytorch/pytorch:1.5.0 AS a\nFROM pytorch/pytorch:2.9.1"}, "Dockerfile:1"),
        (
            {"Dockerfile": "FROM a AS b\nRUN uv add torch==1.5.0\nFROM b\nRUN pip install torch==2.9.1"},
            "Dockerfile:2",
        ),
        ({"Dockerfile": 'FROM a\nENV V 1.5.0\nRUN ["pip", "install", "torch==$V"]'}, "Dockerfile:3"),
        *(
            ({"a.py": "", "a.ipynb": notebook(command, BREAKS)}, f"a.ipynb:{line}")
            for command, line in [
                ("%pip install -q torch==1.5.0", 6),
                ("x = 1\n!{sys.executable} -m pip install a \\\n 'torch==1.5.0'", 7),
                ("!uv pip install torch==1.5.0 > /dev/null", 6),
                ("%conda install -y -c a torch=1.5.0", 6),
                ("pip install torch==1.5.0", 6),
                ("%%bash\ncd a && pip3 install torch==1.5.0", 7),
                (HEADER.format("==1.5.0"), 9),
            ]
        ),
    ],
)
def test_pins(files, place):
    report = run({"a.py": BREAKS, **files}, from_=())
    upgrade = next(upgrade for upgrade in report.upgrades if upgrade.from_ == "1.5.0")
    assert (report.verdict, [str(pin) for pin in upgrade.pins], gaps(report)) == ("breaks", [place], [])


@pytest.mark.parametrize(
    "files",
    [
        {"requirements.txt": "widget==2.0.0", "pyproject.toml": '[project]\ndependencies = ["widget<2"]'},
        {"requirements.txt": "widget==2.0.0\nwidget>=1,<2"},
        {"requirements.txt": "widget~=1.0", "uv.lock": LOCK.format("2.0.0").replace("torch", "widget")},
        {"uv.lock": LOCK.format("2.0.0").replace("torch", "widget")},
    ],
)
def test_statements_that_contradict_each_other_are_both_checked(app, files):  # noqa: F811
    write({"main.py": "import widget\nwidget.old_solve()", **files})
    report = Tracker().check("app")
    assert (report.verdict, ["contradicts 2.0.0" in gap for gap in gaps(report)]) == ("breaks", [True])


def test_an_invalid_manifest_is_named_where_it_stops_the_check():
    with pytest.raises(TrackerError, match=r"pyproject\.toml: not valid TOML.*line 2"):
        run({"a.py": BREAKS, "pyproject.toml": '[project]\ndependencies = "torch==1.0\n'}, from_=())


def test_an_invalid_manifest_is_named_where_an_environment_gives_the_pins():
    files = {"a.py": "", "pyproject.toml": "[tool", f"{SITE}/torch-1.0.dist-info/METADATA": "Version: 1.0"}
    (gap,) = gaps(run(files, environment=Path("app/.venv")))
    assert gap.startswith("pyproject.toml: not valid TOML")


@pytest.mark.parametrize(("failing", "matter"), [("releases", "notes"), ("simple", "versions")])
def test_a_source_that_fails_during_the_check(app, services, failing, matter):  # noqa: F811
    app.now = datetime.now(UTC) - timedelta(days=2, hours=1)
    app.run()
    services.faults[failing] = lambda handler: handler.reply(500, {})
    report = Tracker().check("app")
    assert report.verdict == "incomplete"
    assert any(gap.startswith(f"widget {matter}, last fetched 2 days ago (") for gap in gaps(report))
    services.faults.clear()
    assert Tracker().check("app").verdict == "nothing-found"


@pytest.mark.parametrize(("own", "around", "found"), [("1.5.0", "2.9.1", "a.py"), ("2.9.1", "1.5.0", "b.py")])
def test_a_scripts_pins_govern_it_alone(own, around, found):
    class Ranged(Known):
        def changes(self, package, after, upto):
            return ChangeList(changes=self.listed if after != upto else [])

    write(
        {"a.py": HEADER.format(f"=={own}") + BREAKS, "b.py": BREAKS, "requirements.txt": f"torch=={around}"}
    )
    report = check(
        project.read([Path("app")], CONFIG, Options(to=["torch==2.9.1"])), Ranged(KNOWN.listed).lookups
    )
    assert [path for path, _ in places(report)] == [found]
