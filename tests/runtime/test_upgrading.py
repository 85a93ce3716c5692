"""`compare --to` and `check` take packages where uv would."""

import base64
import io
import json
import os
import subprocess
import sys
import tarfile
import threading
import venv

import pytest
import wheels
from conftest import closed_port
from fake_services import FakeServices
from repositories import snapshot
from stand_ins import install, site_packages

from tracker.config import settings
from tracker.errors import SourceError
from tracker.model.machines import Machine
from tracker.model.resolving import Question
from tracker.sources import index, resolver
from tracker.sources.network import Network
from tracker.sources.uv import Uv
from tracker.workspace import Workspace

pytestmark = pytest.mark.slow

INDEX = "[[tool.uv.index]]\nname = 'ours'\nurl = '{url}'\n"
PINNED = "[tool.uv.sources]\ncorp.index = 'ours'\n"
PROJECTS = {
    "explicit": ("pyproject.toml", INDEX + "explicit = true\n" + PINNED),
    "first": ("pyproject.toml", INDEX),
    "default": ("pyproject.toml", INDEX + "default = true"),
    "uv.toml": ("uv.toml", "[[index]]\nurl = '{url}'"),
    "requirements": ("requirements.txt", "--extra-index-url {url}"),
}
FAULTS = {
    "401": lambda handler: handler.reply(401),
    "403": lambda handler: handler.reply(403),
    "dropped": lambda handler: setattr(handler, "close_connection", True),
}
BACKEND = """
import os, shutil
def build_wheel(folder, *_, **__):
    assert "sesame" not in os.environ.values()
    open({mark!r}, "w")
    return os.path.basename(shutil.copy("native-1.0-py3-none-any.whl", folder))
"""


@pytest.fixture
def private(world, services):
    venv.create(".venv", symlinks=os.name != "nt")
    install(world.root / ".venv", "corp", "1.0", "def value(): return [1.0]")
    world.write("train.py", "import corp\ncorp.value()")
    services.wheel("corp", "2.0", "def value(): return [666.0]")
    services.wheel("corp", "9.0", "def value(): return [666.0]")
    with FakeServices() as fake:
        fake.wheel("corp", "2.0", "def value(): return [2.0]")
        yield fake


def configure(world, kind, url):
    name, text = PROJECTS[kind]
    world.write(name, text.format(url=f"{url}/simple"))


def compare(world, *flags, to="corp==2.0", status=1):
    done = world.cli("compare", "--to", to, "--format=json", *flags, "--", "train.py", status=status)
    return json.loads(done.stdout)["differences"][0]["new"] if status == 1 else " ".join(done.stderr.split())


def resolve(world, *requirements, **more):
    loaded = Workspace(settings.load())._in(world.root).settings
    question = Question(Machine(python="3.12"), requirements, **more)
    return resolver.resolve(Uv(loaded, Network(), loaded.indexes), question)


def listed(world):
    with Workspace(settings.load())._in(world.root).services() as services:
        return [listing.version for listing in index.listings(services, "corp")]


@pytest.mark.parametrize("kind", PROJECTS)
def test_the_private_package_is_taken(world, private, kind):
    configure(world, kind, private.url)
    assert (compare(world), resolve(world, "corp")) == ("[2]", {"corp": "2.0"})
    assert kind == "requirements" or listed(world) == ["2.0.0"]


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("kind", ["explicit", "first", "requirements"])
def test_an_index_that_fails_is_not_passed_over(world, services, private, kind, fault):
    configure(world, kind, private.url)
    private.faults["/"] = FAULTS[fault]
    assert private.url in compare(world, status=2)
    for ask in (lambda: resolve(world, "corp==2.0"), lambda: listed(world)):
        with pytest.raises(SourceError):
            ask()
    assert services.paths("corp") == []


def test_the_project_may_say_what_an_index_means_by_403(world, private):
    world.write("pyproject.toml", INDEX.format(url=private.url) + "ignore-error-codes = [403]")
    private.faults["/"] = FAULTS["403"]
    assert (compare(world), listed(world)) == ("[666]", ["2.0.0", "9.0.0"])


def test_an_explicit_index_is_not_asked_for_other_packages(world, services, private):
    configure(world, "explicit", closed_port())
    services.wheel("other", "1.0")
    assert resolve(world, "other") == {"other": "1.0"}


def test_a_pin_holds_for_what_a_target_needs(world, services, private):
    configure(world, "explicit", private.url)
    services.wheel("top", "1.0", requires=["corp>=2"])
    assert (compare(world, to="top==1.0"), resolve(world, "top")["corp"]) == ("[2]", "2.0")
    assert resolve(world, "top", overrides=("corp>=1",))["corp"] == "2.0"


def test_check_resolves_across_pips_indexes_as_pip_does(world, private):
    configure(world, "requirements", private.url)
    assert resolve(world, "corp==9.0") == {"corp": "9.0"}
    assert "cannot be installed" in compare(world, to="corp==9.0", status=2)


@pytest.mark.parametrize(
    "sources",
    [
        "[{index = 'cu126', extra = 'gpu'}, {index = 'cpu', extra = 'cpu'}]",
        "[{index = 'cu126', marker = 'os_name == \"x\"'}, {index = 'cpu', marker = 'os_name != \"x\"'}]",
    ],
    ids=["extras", "markers"],
)
def test_an_index_for_each_build(world, private, sources):
    (site_packages(world.root / ".venv") / "corp-1.0.dist-info/METADATA").write_text(
        "Metadata-Version: 2.1\nName: corp\nVersion: 1.0+cpu\n"
    )
    text = f"[tool.uv.sources]\ncorp = {sources}\n"
    for number, build in enumerate(("cu126", "cpu")):
        name = f"corp-2.0+{build}-py3-none-any.whl"
        code = {"corp/__init__.py": f"def value(): return [{10.0 + number}]"}
        private.files[f"/whl/{name}"] = wheels.build("corp", f"2.0+{build}", code)
        private.files[f"/whl/{build}/corp/"] = f'<a href="/whl/{name}">{name}</a>'
        text += f"[[tool.uv.index]]\nname = '{build}'\nurl = '{private.url}/whl/{build}'\nexplicit = true\n"
    world.write("pyproject.toml", text)
    assert compare(world) == "[11]"


def test_an_index_that_is_a_folder(world, private):
    world.write("wheels/corp-2.0-py3-none-any.whl", private.files["/files/corp-2.0-py3-none-any.whl"])
    world.write("pyproject.toml", INDEX.format(url="wheels") + "format = 'flat'")
    assert compare(world) == "[2]"
    with pytest.raises(SourceError, match="folder"):
        listed(world)


def test_what_came_from_a_path_is_not_replaced_by_a_namesake(world, services, private):
    install(world.root / ".venv", "app", "1.0", "", ["corp<2"])
    origin = json.dumps({"url": world.root.as_uri(), "dir_info": {"editable": True}})
    (site_packages(world.root / ".venv") / "app-1.0.dist-info/direct_url.json").write_text(origin)
    services.wheel("app", "2.0")
    compare(world)
    assert services.paths("app") == []
    world.write("pyproject.toml", "[tool.uv.sources]\ncorp.path = '../corp'")
    assert "takes it from a path" in compare(world, status=2)


def test_nothing_is_built_unasked(world, services, private, monkeypatch, tmp_path_factory):
    mark, archive = tmp_path_factory.mktemp("build") / "built", io.BytesIO()
    files = {
        "pyproject.toml": b"[build-system]\nrequires = []\nbuild-backend = 'backend'\nbackend-path = ['.']",
        "backend.py": BACKEND.format(mark=str(mark)).encode(),
        "native-1.0-py3-none-any.whl": wheels.build("native", "1.0"),
    }
    with tarfile.open(fileobj=archive, mode="w:gz") as tar:
        for name, content in files.items():
            member = tarfile.TarInfo(f"native-1.0/{name}")
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    services.upload("native-1.0.tar.gz", archive.getvalue())
    services.wheel("corp", "3.0", "def value(): return [3.0]", ["native"])
    monkeypatch.setenv("GITHUB_TOKEN", "sesame")
    assert "--allow-build" in compare(world, to="corp==3.0", status=2) and not mark.exists()
    assert compare(world, "--allow-build=native", to="corp==3.0") == "[3]" and mark.exists()


def test_a_killed_run_leaves_no_login_and_the_next_clears_up(world, private, monkeypatch, tmp_path_factory):
    private.login = "Basic " + base64.b64encode(b"me:sesame").decode()
    configure(world, "explicit", private.url)
    monkeypatch.setenv("UV_INDEX_OURS_USERNAME", "me")
    monkeypatch.setenv("UV_INDEX_OURS_PASSWORD", "sesame")
    asked, killed = threading.Event(), threading.Event()
    private.faults["/"] = lambda handler: (asked.set(), killed.wait(60), handler.reply(404))
    command = [sys.executable, "-m", "tracker", "compare", "--to", "corp==2.0", "--", "train.py"]
    with subprocess.Popen(command) as process:
        assert asked.wait(60)
        process.kill()
    before = snapshot(world.data)
    killed.set()
    assert list(world.data.glob("cache/env-*"))
    private.faults.clear()
    assert compare(world) == "[2]"
    assert list(world.data.glob("cache/env-*")) == []
    assert [name for name, content in (before | snapshot(world.data)).items() if b"sesame" in content] == []
