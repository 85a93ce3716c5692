"""Settings, flags and commands outside Python, held against two versions of small wheels."""

import json
import textwrap

import pytest
import wheels

from tracker import Tracker
from tracker.usage.project import configs

ARGUMENTS = """
from dataclasses import dataclass
from enum import Enum

class Optimizer(Enum):
    ADAM = "adam"
    {optimizer}

@dataclass
class TrainingArguments:
    output_dir: str = ""
    learning_rate: float = 0.1
    batch_size: int = 1
    seed: int = 0
    optim: Optimizer = "adam"
    {fields}

class Trainer:
    def __init__(self, max_epochs=1, log_steps=1, {parameters}): ...

class ClassParser:
    def __init__(self, classes): ...
"""
SERVE = """
import argparse
from dataclasses import dataclass, fields
from widget.engine import add_engine_args

@dataclass
class Front:
    api_key: str = ""
    {front}

def main():
    parser = argparse.ArgumentParser().add_subparsers().add_parser("serve")
    add_engine_args(parser)
    parser.add_argument("--config")
    parser.add_argument("--port")
    parser.add_argument("--cache", action=argparse.BooleanOptionalAction)
    parser.add_argument("--format", choices={formats})
    {serve}
    for one in fields(Front):
        parser.add_argument(f"--{{one.name}}")

if __name__ == "__main__":
    main()
"""
LAUNCH = """
import argparse
parser = argparse.ArgumentParser()
parser.add_argument("--workers")
parser.add_argument("--quiet", action="store_true")
{launch}
parser.add_argument("script")
parser.add_argument("rest", nargs=argparse.REMAINDER)
"""


def adds(*flags):
    return "; ".join(f"parser.add_argument('--{flag}')" for flag in flags) or "pass"


def package(scripts, engine, more, **parts):
    points = "".join(f"{script} = widget.cli.main:main\n" for script in scripts)
    return {
        "widget/__init__.py": "from widget.arguments import ClassParser, Trainer, TrainingArguments\n",
        "widget/arguments.py": ARGUMENTS.format(**parts),
        "widget/engine.py": f"def add_engine_args(parser):\n    {adds(*engine)}\n",
        "widget/cli/main.py": "from widget.cli import bench, launch, serve\ndef main(): ...\n",
        "widget/cli/serve.py": SERVE.format(**parts),
        "widget/cli/launch.py": LAUNCH.format(**parts),
        "widget/cli/bench.py": adds("task"),
        "widget-0.dist-info/entry_points.txt": f"[console_scripts]\n{points}",
        **more,
    }


OLD = package(
    ["widget", "widget-cli"],
    ["device"],
    {
        "widget/export.py": "if __name__ == '__main__': ...\n",
        "widget/cli/chat.py": adds("prompt"),
        "widget/env.py": "os.getenv('WIDGET_FAST'), os.getenv('WIDGET_HOME')\nA = 'WIDGET_LABEL'\n"
        "os.getenv('OTHER_HOST')\n",
    },
    optimizer="LEGACY = 'legacy'",
    fields="warmup_ratio: float = 0\n    eval_mode: str = ''\n    save_every: int = 0",
    parameters="gpus=0",
    front="",
    formats=["auto", "old"],
    serve=adds("task", "log-requests", "moved", "ssl-file", "max-len"),
    launch=adds("ipex"),
)
NEW = package(
    ["widget"],
    ["device", "moved"],
    {"widget/env.py": "import os\nos.getenv('WIDGET_HOME')\n"},
    optimizer="",
    fields="save_every_steps: int = 0",
    parameters="devices=0",
    front="ssl_file: str = ''",
    formats=["auto"],
    serve=adds("max-length"),
    launch="",
)
PARSES = "from widget import ClassParser, TrainingArguments\nClassParser((TrainingArguments,))\n"
SUBCLASS = """
from dataclasses import dataclass
from widget import ClassParser, TrainingArguments

@dataclass
class Mine(TrainingArguments):
    {field}: float = 0

ClassParser(Mine)
"""
ITS_OWN = "import argparse\nargparse.ArgumentParser().add_argument('--warmup-ratio')\n"
RECIPE = "output_dir: out\nlearning_rate: 1e-4\nwarmup_ratio: 0.1\n"


@pytest.fixture
def check(world, services):
    def upload(name, version, files, requires=()):
        content = wheels.build(name, version, files, requires)
        services.upload(f"{name}-{version}-py3-none-any.whl", content)

    for version, files in (("1.0.0", OLD), ("2.0.0", NEW)):
        services.release(f"v{version}", "- Tidy")
        upload("widget", version, files)
        # The one image whose entry point we know.
        renamed = {
            path.replace("widget", "vllm"): text.replace("widget", "vllm") for path, text in files.items()
        }
        upload("vllm", version, renamed)
        upload("gadget", version, {"gadget/__init__.py": ""}, [f"widget=={version}"])

    def run(files, name="widget", **options):
        for path, text in {"main.py": "", **files}.items():
            world.write(f"app/{path}", text if isinstance(text, bytes) else textwrap.dedent(text))
        return Tracker().check("app", from_=[f"{name}==1.0.0"], to=[f"{name}==2.0.0"], **options)

    return run


def found(report, path):
    return [(finding.line, finding.confidence) for finding in report.findings if finding.path == path]


def gaps(report):
    return [gap.path for gap in report.unchecked if gap.kind == "file"]


# Each has one fault, on the line that says `--task`.
FILES = {
    "a.sh": "#!/bin/sh\n# it's widget serve --port\nexec widget serve m \\\n  --port 1 \\\n  --task=embed\n",
    "array.sh": 'ARGS=(\n  --port 1 # it\'s\n)\nARGS+=(--task embed)\nwidget serve m "${ARGS[@]}"\n',
    "variable.sh": 'A="--port 1\n --task x"\nA="$A --device y"\nRUN="widget serve"\n$RUN m $A > log 2>&1 &\n',
    "branch.sh": 'if x; then\n A="--task x"\nelse\n A="--port 1"\nfi\nwidget serve $A\n',
    "job.sbatch": "#SBATCH --nodes 2\nsrun --nodes 2 bash -c 'cd x &&\n  widget serve --task x'\n",
    "here.sh": "cat > notes <<EOF\nit's\nEOF\nsbatch <<EOF\nwidget serve --task x\nEOF\n",
    "bin/start": "#!/usr/bin/env bash\nX=$(python3 -u -m widget.cli.serve --task x)\n",
    "start.bat": "widget.exe serve ^\r\n  --task x\r\n",
    "Makefile": "FLAGS ?= --port 1 \\\n  --task x\nserve: build\n\t@widget serve $(FLAGS)\n",
    "Dockerfile": 'FROM x\nENTRYPOINT ["widget", "serve"]\nCMD ["m", \\\n  # why\n  "--task", "x"]\n',
    "gpu.dockerfile": "FROM x\nRUN --mount=type=cache,target=/a true && \\\n  widget serve --task x\n",
    "pod.yaml": "containers:\n- command: [widget, serve]\n  args:\n  - --port=1\n  - --task\n  - x\n",
    "compose.yml": "services:\n  a:\n    image: x\n    command: >\n      widget serve\n      --task x\n",
    "plain.yml": "command: widget serve\n  --port 1\n  --task x\n",
    ".github/workflows/a.yml": "steps:\n- run: |\n    cd ${{ env.A }}\n    widget serve --task x\n",
    ".gitlab-ci.yml": "a:\n  script:\n  - cd x\n  - widget serve --task x\n",
    "chart/templates/a.yaml": (
        '{{- if .Values.a }}\nname: {{ include "a" . }}-b\nlabels:\n  {{- toYaml . | nindent 2 }}\n'
        'command: ["sh", "-c"]\nargs:\n- widget serve {{ .Values.m | quote }} --task x\n{{- end }}\n'
    ),
    "either.yaml": "args:\n{{ if .a }}\n- /bin/widget\n{{ else }}\n- widget\n{{ end }}\n- serve\n- --task\n",
    "broken.yaml": "a: b: c\nrun: widget serve --task x\n",
    "launch.json": '{\n\t// why\n\t"module": "widget.cli.serve",\n\t"args": ["m",\n"--task", "x"],\n}',
    "pixi.toml": '[tasks]\nlint = "ruff"\nserve = "widget serve --task x"\n',
    "tox.ini": "[testenv]\ncommands =\n    pytest\n    widget serve --task x\n",
    "lists.py": 'c = ["widget", "serve", str(1)]\nif x:\n    c += ["--task", x]\nsubprocess.run(c)\n',
    "module.py": 'subprocess.run([sys.executable, "-m", "widget.cli.serve",\n "--task=x"])\n',
    "system.py": 'import os\nos.system(f"widget serve {model} --task x")\n',
    "bang.ipynb": json.dumps(
        {"cells": [{"cell_type": "code", "source": ["x = 1\n", "!widget serve \\\n", " --task x"]}]}, indent=1
    ),
    "cell.ipynb": json.dumps(
        {"cells": [{"cell_type": "code", "source": ["%%bash\n", "widget serve --task x"]}]}, indent=1
    ),
}


def test_a_flag_is_found_at_its_line_in_every_family_of_files(check):
    report = check(FILES)
    lines = {
        path: [(n, "high") for n, line in enumerate(text.split("\n"), 1) if "--task" in line]
        for path, text in FILES.items()
    }
    assert {path: found(report, path) for path in FILES} == lines
    assert (report.verdict, gaps(report)) == ("breaks", [])


COMMANDS = [
    ("widget serve --log_requests", "high"),
    ("widget serve --log-req", "high"),
    ("widget serve --format old", "high"),
    ("uv run widget serve --task.name x", "high"),
    ("widget launch --quiet --ipex 1 train.py", "high"),
    ("widget launch --workers 2 train.py --eval-mode no", "high"),
    ("widget launch --workers 2 -m train --eval_mode=no", "high"),
    ("python $ROOT/train.py --optim legacy", "high"),
    ("python subclass.py --warmup_ratio 0.1", "high"),
    ("other-tool --output_dir o --learning_rate 1 --eval_mode no", "high"),
    ("python fit.py --trainer.max_epochs 1 --trainer.gpus 1", "medium"),
    ("widget-cli login", "high"),
    ("retry widget-cli login", "medium"),
    ("widget chat", "high"),
    ("python -m widget.export", "high"),
    ("export WIDGET_FAST=1", "medium"),
    ("docker run -e WIDGET_FAST=1 image", "medium"),
    # Moved, made of a field, a prefix of a new flag, negated, and still a choice.
    ("widget serve --moved 1 --ssl-file a --max-len 1 --no-cache --format auto", None),
    ("python train.py --save_every 1", None),
    ("widget serve --never-there", None),
    ("widget bench --task x", None),
    ("widget launch own.py --ipex 1 --task x", None),
    ("other-tool --task x --warmup_ratio 1", None),
    ("python own.py --output_dir o --learning_rate 1 --warmup_ratio 1", None),
    ("python redeclared.py --output_dir o --warmup_ratio 1", None),
    ("# widget serve --task x", None),
    ("echo 'Run widget-cli login, then widget serve --task x'", None),
    ("command -v widget-cli && pip install widget-cli", None),
    ("export WIDGET_HOME=1 WIDGET_LABEL=1 OTHER_HOST=1", None),
]


def test_commands(check):
    report = check(
        {
            **{f"{number}.sh": command for number, (command, _) in enumerate(COMMANDS)},
            "train.py": PARSES,
            "own.py": ITS_OWN,
            "subclass.py": SUBCLASS.format(field="other"),
            "redeclared.py": SUBCLASS.format(field="warmup_ratio"),
        }
    )
    said = [(command, found(report, f"{number}.sh")) for number, (command, _) in enumerate(COMMANDS)]
    assert said == [(command, [(1, sure)] if sure else []) for command, sure in COMMANDS]


@pytest.mark.parametrize(
    ("path", "text", "code", "expected"),
    [
        ("a.yaml", RECIPE, PARSES, [(3, "high")]),
        ("a.yaml", RECIPE.encode("utf-16"), PARSES, [(3, "high")]),
        ("a.yaml", RECIPE, "import widget\nwidget.TrainingArguments(**settings)\n", [(3, "high")]),
        ("a.yaml", RECIPE, SUBCLASS.format(field="other"), [(3, "high")]),
        ("a.yaml", RECIPE, "", [(3, "medium")]),
        ("a.yaml", RECIPE, SUBCLASS.format(field="warmup_ratio"), []),
        ("a.yaml", RECIPE, ITS_OWN, []),
        ("a.yaml", RECIPE, "schedule(settings['warmup_ratio'])\n", []),
        ("a.yaml", "schedule:\n  kind: cosine\n  floor: 0\n  warmup_ratio: 1\n", PARSES, []),
        (
            "a.yaml",
            "a: &a\n  output_dir: o\n  batch_size: 1\nb:\n  <<: *a\n  eval_mode: x\n",
            "",
            [(6, "medium")],
        ),
        ("a.yaml", "output_dir: o\nbatch_size: 1\noptim: legacy\n", PARSES, [(3, "high")]),
        ("a.yaml", "data:\n  a.yaml: |\n" + textwrap.indent(RECIPE, "    "), PARSES, [(5, "high")]),
        ("a.yaml", "trainer:\n  max_epochs: 1\n  gpus: 1\n", "", [(3, "medium")]),
        ("a.yaml", "resources:\n  max_epochs: 1\n  gpus: 1\n", "", []),
        ("a.yaml", "a:\n  _target_: widget.Trainer\n  _partial_: true\n  gpus: 1\n", "", [(4, "high")]),
        ("a.yaml", "class_path: widget.Trainer\ninit_args:\n  gpus: 1\n", "", [(3, "high")]),
        ("a.yaml", "_target_: widget.export.run\n", "", [(1, "high")]),
        ("a.yaml", "env:\n- name: WIDGET_FAST\n  value: '1'\n", "", [(2, "medium")]),
        ("a.yaml", "env:\n  WIDGET_FAST: 1\n", "import os\nos.environ['WIDGET_FAST']\n", []),
        ("a.py", "import os\nos.environ['WIDGET_FAST'] = '1'\n", "", [(2, "medium")]),
        ("a.json", '{"output_dir":"\\ud83d\\ude00",\n"batch_size":1,\n"eval_mode":0}', PARSES, [(3, "high")]),
        ("a.toml", '[train]\noutput_dir = "o"\nbatch_size = 1\neval_mode = "no"\n', PARSES, [(4, "high")]),
        (
            "a.yaml",
            "port: 1\ntask: x\n",
            "import os\nos.system('widget serve --config a.yaml')\n",
            [(2, "high")],
        ),
        ("a.yaml", "port: 1\ntask: x\n", "", []),
    ],
)
def test_keys_need_context(check, path, text, code, expected):
    assert found(check({path: text, "train.py": code}), path) == expected


def test_an_image_stands_for_its_command(check):
    files = {
        "pod.yaml": "image: vllm/vllm-openai:v1\nargs: [--task, x]\n",
        "compose.yaml": "image: vllm/vllm-openai\ncommand: --task x\n",
        "Dockerfile": 'FROM vllm/vllm-openai:v1\nCMD ["--task", "x"]\n',
        "run.sh": "docker run --log-requests vllm/vllm-openai \\\n --task x\n",
        "values.yaml": "image: {repository: vllm/vllm-openai}\nextraArgs: [--task, x]\n",
        "other.yaml": "image: other\nargs: [--task, x]\n",
    }
    report = check(files, "vllm")
    assert [found(report, path) for path in files] == [*[[(2, "high")]] * 4, [(2, "medium")], []]


def test_a_command_of_a_package_that_is_dragged_along(check):
    assert found(check({"a.sh": "widget-cli login\n"}, "gadget"), "a.sh") == [(1, "high")]


def test_a_field_has_one_change_wherever_it_is_set(check):
    code = PARSES + "TrainingArguments(warmup_ratio=1)\n"
    report = check({"a.yaml": RECIPE, "a.sh": "python train.py --warmup-ratio 1", "train.py": code})
    assert sorted(finding.path for finding in report.findings) == ["a.sh", "a.yaml", "train.py"]
    assert len({finding.change.id for finding in report.findings}) == 1


def test_inline_ignores(check):
    report = check(
        {
            "a.yaml": RECIPE.replace("0.1", "0.1  # tracker: ignore an old run"),
            "a.sh": "# tracker: ignore an old image\nwidget serve \\\n  --task x\nwidget serve --task x\n",
        }
    )
    assert [(one.path, one.line) for one in report.findings] == [("a.sh", 4)]
    assert {one.ignored_because for one in report.ignored} == {"an old run", "an old image"}


def test_what_is_not_configuration(check):
    files = {
        "ignored.yaml": RECIPE,
        "conda-lock.yaml.lock": RECIPE,
        "pnpm-lock.yaml": RECIPE,
        "out/checkpoint-500/a.yaml": RECIPE,
        ".venv/a.yaml": RECIPE,
    }
    report = check({**files, ".gitignore": "ignored.yaml\n", ".venv/pyvenv.cfg": ""})
    assert (report.findings, gaps(report)) == ((), [])


def test_large_files_and_crowded_folders_are_read_or_named(check):
    settings = json.dumps({"output_dir": "out", "learning_rate": 0.1, "warmup_ratio": 0.1})
    files = {
        "large.yaml": RECIPE + "# A remark\n" * 110_000,
        "huge.yaml": RECIPE + "#" * configs.DOCUMENT_BYTES,
        "out/config.json": settings,
        "out/sft.json": settings,
        "vocabulary.json": "[" + "1, " * 400_000 + "1]",
        **{f"out/result-{number}.json": "{}" for number in range(1001)},
    }
    report = check(files)
    assert {finding.path for finding in report.findings} == {"large.yaml", "out/config.json", "out/sft.json"}
    named = {gap.message: gap.incomplete for gap in report.unchecked if gap.kind == "file"}
    assert named == {
        "huge.yaml: it is larger than the limit of 8 MB for settings": True,
        "out/result-0.json and 1,001 other files, taken for data by size or number": False,
    }


def test_what_does_not_parse_is_named_only_if_it_may_matter(check):
    files = {
        "matters.yaml": "output_dir: o\nwarmup_ratio: a: b\n",
        "flags.yaml": "run: widget serve --task a: b\n",
        "other.yaml": "run: [unclosed\nname: widget: b\n",
        "deep.json": '{"args":' + "[" * 100_000,
        "binary.sh": bytes(range(256)) * 50,
        "doubles.sh": "A=--a\n" + 'A="$A $A"\n' * 100,
    }
    report = check(files)
    assert (report.verdict, gaps(report)) == ("incomplete", ["flags.yaml", "matters.yaml"])


def test_offline_it_uses_stored_changes_or_says_what_it_did_not_check(check, world):
    rule = {"symbol": "widget.TrainingArguments", "when": "passed", "parameter": "warmup_ratio"}
    told = {"package": "widget", "version": "2.0.0", "title": "Gone", "source": "https://example.org/a"}
    rules = world.write("rules.yaml", json.dumps({"rules": [{**told, "match": [rule]}]}))
    world.run()
    files = {"a.yaml": RECIPE, "a.sh": "widget serve --task x\n", "b.sh": "ls --all\n", "train.py": PARSES}
    world.write("app/main.py", "")
    for path, text in files.items():
        world.write(f"app/{path}", text)
    report = world.json("check", "app", "--offline", "--from", "widget==1.0.0", "--rules", rules)
    assert [(one["path"], one["line"], one["confidence"]) for one in report["findings"]] == [
        ("a.yaml", 3, "medium"),
        ("a.sh", 1, "medium"),
    ]
    assert [gap["path"] for gap in report["unchecked"] if gap["kind"] == "file"] == ["a.sh"]


def test_offline_it_meets_the_stored_commands_flags_and_variables(check, world):
    world.run()
    lines = {
        "widget-cli login": "The command `widget-cli` is gone",
        "widget serve model --task x": "`widget serve` no longer takes `--task`",
        "export WIDGET_FAST=1": "The environment variable `WIDGET_FAST` is no longer read",
        "python -m widget.export": "The module `widget.export` is gone",
        "widget serve --port 1": None,
        "widget bench --task x": None,
        "pip install widget-cli": None,
    }
    world.write("app/main.py", "import widget")
    world.write("app/a.sh", "\n".join(lines))
    (world.data / "cache").rename(world.data / "elsewhere")
    report = Tracker(offline=True).check(
        "app", from_=["widget==1.0.0"], to=["widget==2.0.0"], everything=True
    )
    assert sorted((f.line, f.change.title) for f in report.findings) == [
        (number, title) for number, title in enumerate(lines.values(), 1) if title
    ]
    # The wheel of one package cannot show whether a dependency reads the variable now.
    assert {f.line: f.confidence for f in report.findings} == {
        1: "medium",
        2: "medium",
        3: "low",
        4: "medium",
    }
