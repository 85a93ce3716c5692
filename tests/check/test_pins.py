import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracker.config import tracked as config
from tracker.usage import pins
from tracker.usage.project import project
from tracker.usage.project.options import Options

CONFIG = config.load(config.shipped())
LOCK = '[[package]]\nname = "torch"\nversion = "2.5.1"\n'


def read(world, files, name="torch"):
    for path, content in files.items():
        world.write(f"app/{path}", content)
    found = project.read([world.root / "app"], CONFIG, Options())
    return found, [pin for scope in found.scopes.values() for pin in scope.get(name, [])]


@pytest.mark.parametrize(
    ("name", "content", "specifier", "line"),
    [
        ("requirements.txt", "numpy\ntorch==2.5.1+cu124  # why\n", "==2.5.1+cu124", 2),
        (
            "requirements.txt",
            "torch @ https://127.0.0.1:1/torch-2.5.1%2Bcu124-cp311-cp311-linux_x86_64.whl",
            "==2.5.1+cu124",
            1,
        ),
        (
            "requirements.txt",
            "-e .\n%% odd\n--extra-index-url https://127.0.0.1:1\ntorch==2.5.1 \\\n  --hash=sha256:ab",
            "==2.5.1",
            4,
        ),
        ("requirements.txt", "torch==2.5.1\r\n".encode("utf-16"), "==2.5.1", 1),
        ("requirements-gpu.txt", "Torch[opt] >= 2.4,<2.7 ; os_name == 'posix'", ">=2.4,<2.7", 1),
        ("requirements/base.in", "torch", "", 1),
        ("requirements.txt", "torch @ file:///croot/pytorch_17/work", "", 1),
        (
            "environment.yml",
            "dependencies:\n- pytorch-cuda=12.1\n- pytorch::pytorch=2.1.0=py3.10_cuda12.1_0",
            "==2.1.0",
            3,
        ),
        ("environment.yaml", "dependencies:\n- pytorch=2.1", "==2.1.*", 2),
        ("conda.yml", "dependencies:\n- pip\n- pip:\n  - torch==2.5.1", "==2.5.1", 4),
        ("pyproject.toml", '[project]\ndependencies = [\n"torch==2.5.1"]', "==2.5.1", 3),
        ("pyproject.toml", '[project.optional-dependencies]\ngpu = ["torch==2.5.1"]', "==2.5.1", 2),
        ("pyproject.toml", '[dependency-groups]\na = [{include-group = "b"}, "torch~=2.5"]', "~=2.5", 2),
        ("pyproject.toml", '[tool.poetry.dependencies]\ntorch = "^2.4"', ">=2.4,<3", 2),
        ("pyproject.toml", '[tool.poetry.group.ml.dependencies]\ntorch = {version = "2.5.1"}', "==2.5.1", 2),
        ("uv.lock", LOCK, "==2.5.1", 2),
        ("poetry.lock", LOCK, "==2.5.1", 2),
        ("pdm.lock", LOCK, "==2.5.1", 2),
        ("pylock.toml", LOCK.replace("package", "packages"), "==2.5.1", 2),
        ("Pipfile.lock", '{"default": {\n"torch": {"version": "==2.5.1"}}}', "==2.5.1", 2),
        ("Pipfile", '[packages]\ntorch = "==2.5.1"', "==2.5.1", 2),
        ("setup.cfg", "[options]\ninstall_requires =\n  torch>=2.4", ">=2.4", 3),
        ("setup.py", 'setup(install_requires=["torch==2.5.1"])', "==2.5.1", 1),
        ("Dockerfile", "FROM pytorch/pytorch:2.5.1-cuda12.4-cudnn9-runtime", "==2.5.1", 1),
        (
            "docker/gpu.Dockerfile",
            "ARG V=2.5.1\nFROM --platform=x pytorch/pytorch:${V}-cuda12.4 AS a",
            "==2.5.1",
            2,
        ),
        (
            "Dockerfile",
            "FROM pytorch/pytorch:2.5.1\nRUN true && pip install -U \\\n 'torch==2.6.0' && ls",
            "==2.6.0",
            2,
        ),
        ("Dockerfile", "FROM nvcr.io/nvidia/pytorch:24.05-py3", "", 1),
    ],
)
def test_forms(world, name, content, specifier, line):
    assert [(pin.specifier, pin.line) for pin in read(world, {name: content})[1]] == [(specifier, line)]


def test_includes_may_form_a_cycle_or_be_missing(world):
    files = {
        "requirements.txt": "-r sub/a.txt\n-c gone.txt",
        "sub/a.txt": "-r ../requirements.txt\ntorch==2.5.1",
        "a.py": "",
    }
    found, (pin,) = read(world, files)
    assert str(found.place(pin)) == "sub/a.txt:2"
    assert [gap.message for gap in found.unchecked] == [
        "requirements.txt:2: cannot read gone.txt, which it includes"
    ]


def test_a_lock_knows_better_and_may_hold_two_versions(world):
    files = {
        "pyproject.toml": '[project]\ndependencies = ["torch>=2"]',
        "uv.lock": LOCK + LOCK.replace("5.1", "2.2"),
    }
    assert [pin.version for pin in read(world, files)[1]] == ["2.5.1", "2.2.2"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("requirements.txt", "torch==2.5.1+cu124"),
        ("requirements.txt", "--index-url https://127.0.0.1:1/whl/cu124\ntorch==2.5.1"),
        ("environment.yml", "dependencies: [pytorch=2.5.1, pytorch-cuda=12.4]"),
        ("Dockerfile", "FROM pytorch/pytorch:2.5.1-cuda12.4-cudnn9-runtime"),
        ("Dockerfile", "FROM nvidia/cuda:12.4.1-cudnn8-runtime-ubuntu22.04\nRUN pip install torch==2.5.1"),
        (
            "Dockerfile",
            "ARG V=12.4.0\nFROM nvcr.io/nvidia/cuda:${V}-devel-ubi9@sha256:ab AS build\nFROM build",
        ),
        ("Dockerfile", "FROM registry.example:5000/team/base:py311-cuda12.4"),
    ],
)
def test_the_cuda_flavour_is_kept(world, name, content):
    found, _ = read(world, {name: content})
    assert found.cuda(found.tree.root, "torch")[0] == "12.4"


def test_the_index_of_the_wheels_says_more_about_cuda_than_the_image(world):
    files = {"Dockerfile": "FROM nvidia/cuda:12.1.1-base", "requirements.txt": "-i https://127.0.0.1:1/cu124"}
    found, _ = read(world, files)
    assert found.cuda(found.tree.root, "torch")[0] == "12.4"


@pytest.mark.parametrize(
    ("command", "names"),
    [
        ("conda install --channel conda-forge x", "x"),
        ("conda install -yc conda-forge --solver libmamba -p env --override-channels x y=1", "x y"),
        ("micromamba create -n base --root-prefix opt -y x", "x"),
        ("uv pip install --index-strategy unsafe-best-match x", "x"),
        ("uv pip install --link-mode copy --no-build-isolation-package y --system x", "x"),
        ("uv add --group lint --resolution=lowest x --upgrade-package y==1", "x"),
        ("pip install --no-binary y --progress-bar off --timeout 60 -C jobs=4 --no-cache-dir x -qU z", "x z"),
        ("pip install --a-future-option value --a-future-switch x==1", "x"),
        ("poetry install --with docs --extras gpu", ""),
    ],
)
def test_the_value_of_an_option_is_no_package(world, command, names):
    found, _ = pins.read(world.write("Dockerfile", f"FROM base\nRUN {command}"))
    assert [pin.name for pin in found] == names.split()


@pytest.mark.parametrize("source", ['directory = "../torch"', 'editable = "."', 'virtual = "."'])
def test_a_folder_in_a_lock_is_not_the_package_on_the_index(world, source):
    assert read(world, {"uv.lock": f"{LOCK}source = {{ {source} }}"})[1] == []


def test_a_broken_file_is_named_and_stops_no_other(world):
    found, stated = read(world, {"pyproject.toml": "[project", "requirements.txt": "torch==2.5.1"})
    assert len(stated) == 1
    assert found.unchecked[0].message.startswith("pyproject.toml: not valid TOML")


PIECES = [
    "torch",
    "==",
    "2.5",
    "\n",
    " ",
    "\\",
    "-r ",
    "[",
    "]",
    '"',
    "=",
    "@",
    "#",
    ":",
    "- ",
    "{",
    "}",
    "$",
    "^",
    "*",
    "\0",
    ".whl",
]
PIECES += [
    "dependencies",
    "[project]",
    "[tool.poetry.dependencies]",
    "[[package]]",
    "FROM ",
    "RUN pip install ",
    "pip",
    "-e",
]
NAMES = [
    "requirements.txt",
    "pyproject.toml",
    "environment.yml",
    "Dockerfile",
    "uv.lock",
    "Pipfile.lock",
    "setup.cfg",
    "setup.py",
    "pixi.toml",
    "pixi.lock",
    "conda-linux-64.lock",
]


@given(pieces=st.lists(st.sampled_from(PIECES), max_size=25))
def test_no_text_crashes_a_reader(tmp_path_factory, pieces):
    folder = tmp_path_factory.mktemp("pins")
    for name in NAMES:
        path = folder / name
        path.write_text("".join(pieces))
        found, problems = pins.read(path)
        assert all(pin.admits("1.0") in (True, False) for pin in found)
        assert all(name in problem for problem in problems)
