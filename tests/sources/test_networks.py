"""A company's network: its own root certificate, a login for the index, and a proxy."""

import base64
import json
import shutil
import ssl
import subprocess
import sys

import pytest
import trustme
from conftest import NOTES, SOURCES, World, closed_port, service_variables
from fake_services import FakeServices
from proxies import Proxy

from tracker import Tracker

LOGIN = "Basic " + base64.b64encode(b"me:sesame").decode()
NETRC = "machine 127.0.0.1 login me password sesame"
AUTHORITY = trustme.CA()


def stock(services):
    services.release("v2.0.0", NOTES)
    services.wheel("widget", "1.0.0", "def old_solve(): ...")
    services.wheel("widget", "2.0.0")


@pytest.fixture
def company(tmp_path, monkeypatch):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    AUTHORITY.issue_cert("127.0.0.1").configure_cert(context)
    with FakeServices(context) as services:
        stock(services)
        for name, value in service_variables(services.url).items():
            monkeypatch.setenv(name, value)
        world = World(tmp_path, services)
        world.write("root.pem", AUTHORITY.cert_pem.bytes())
        world.write("app/requirements.txt", "widget==1.0.0")
        world.write("app/a.py", "import widget\nwidget.old_solve()")
        yield world


def assert_all_works():
    """A check asks each service, and so does uv."""
    report = Tracker().check("app")
    assert (report.verdict, [gap.message for gap in report.unchecked if gap.incomplete]) == ("breaks", [])


@pytest.mark.parametrize("setting", ["PIP_CERT", "REQUESTS_CA_BUNDLE", "SSL_CERT_FILE", "PIP_CONFIG_FILE"])
def test_each_way_to_name_a_root(company, monkeypatch, setting):
    file = company.write("pip.conf", f"[global]\ncert = {company.root / 'root.pem'}")
    monkeypatch.setenv(setting, str(file) if "CONFIG" in setting else "root.pem")
    assert_all_works()


def test_the_systems_store(company, monkeypatch):
    """OpenSSL finds it under the hash of its name, as in /etc/ssl/certs."""
    if not shutil.which("openssl") or sys.platform != "linux":
        pytest.skip("needs OpenSSL's store")
    store = company.write("store/root.pem", AUTHORITY.cert_pem.bytes()).parent
    subprocess.run(["openssl", "rehash", store], check=True)
    monkeypatch.setenv("SSL_CERT_DIR", str(store))
    assert_all_works()


def test_an_unknown_root_is_refused_even_where_pip_is_told_not_to_check(company, monkeypatch):
    monkeypatch.setenv("PIP_TRUSTED_HOST", "127.0.0.1")
    assert "Name your company's root in PIP_CERT" in company.cli("sync", "--strict", status=3).stderr
    assert company.services.seen == []


@pytest.mark.parametrize("setting", ["PIP_CERT", "SSL_CERT_FILE"])
@pytest.mark.parametrize("file", ["absent.pem", "sources.yaml"])
def test_a_file_that_is_no_certificate_is_named(company, monkeypatch, setting, file):
    monkeypatch.setenv(setting, file)
    said = company.cli("sync", status=None).stderr
    assert (f"{file}: " in said, f"{setting} names it" in said, "tracker.db" in said) == (True, True, False)


@pytest.mark.parametrize(
    ("setting", "form"),
    [("HTTPS_PROXY", "http://me:sesame@{}"), ("PIP_PROXY", "{}"), ("ALL_PROXY", "socks5h://{}")],
)
def test_a_proxy_with_a_login_for_the_index(company, monkeypatch, setting, form):
    company.services.login = LOGIN
    company.write("netrc", NETRC)
    with Proxy() as proxy:
        for name, value in {"PIP_CERT": "root.pem", "NO_PROXY": "fd00::/8,10.0.0.0/8"}.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setenv(setting, form.format(proxy.address))
        assert_all_works()
        assert any(b"uv/" in one for one in proxy.requests) or "socks" in form
        shown = company.cli("status", "--connect").stdout
    assert all(
        part in shown for part in (proxy.address, "root.pem (PIP_CERT)", "netrc", company.services.url)
    )
    assert "sesame" not in shown
    assert {seen.path.split("/")[1] for seen in company.services.seen if seen.headers["Authorization"]} == {
        "simple",
        "files",
    }
    assert not any(b"sesame" in file.read_bytes() for file in company.data.rglob("*") if file.is_file())


@pytest.mark.parametrize("spared", ["::1/128, 127.0.0.0/8", "127.0.0.1,fd00::/8", "*"])
def test_no_proxy(world, services, monkeypatch, spared):
    monkeypatch.setenv("HTTP_PROXY", closed_port())
    assert "through the proxy" in str(world.run().failed)
    monkeypatch.setenv("NO_PROXY", spared)
    assert not world.run().failed


def test_connect_tries_each_service_once_and_says_which_fails(world, services, monkeypatch):
    monkeypatch.setenv("GH_TOKEN", "sesame")
    services.login, services.faults["/osv/"] = LOGIN, lambda handler: handler.reply(503)
    printed = world.cli("status", "--connect", "--format", "json", status=3).stdout
    github, osv, index = json.loads(printed)["connections"]
    assert (github["credentials"], github["error"], "503" in osv["error"]) == ("GH_TOKEN", None, True)
    assert ("netrc" in index["error"], len(services.seen), "sesame" in printed) == (True, 3, False)


def test_a_login_does_not_follow_a_file_to_another_host(world, services):
    services.login = LOGIN
    world.write("netrc", f"{NETRC}\ndefault login me password sesame")
    with FakeServices() as storage:
        stock(storage)
        services.index["widget"] = [
            one | {"url": storage.url.replace("127.0.0.1", "localhost") + one["url"]}
            for one in storage.index["widget"]
        ]
        world.write("app/a.py", "import widget\nwidget.old_solve()")
        assert Tracker().check("app", from_=["widget==1.0.0"]).verdict == "breaks"
        assert storage.seen and not any(seen.headers["Authorization"] for seen in storage.seen)


@pytest.mark.parametrize(
    ("files", "variables"),
    [
        ({"pyproject.toml": "[[tool.uv.index]]\nurl = '{}'"}, {}),
        (
            {
                "pyproject.toml": "[[tool.uv.index]]\nurl = '{}'\nname = 'a'\nexplicit = true\n"
                "[tool.uv.sources]\nours.index = 'a'"
            },
            {},
        ),
        ({"requirements-dev.txt": "--extra-index-url {}"}, {}),
        ({}, {"PIP_EXTRA_INDEX_URL": "{}"}),
    ],
    ids=["uv", "explicit", "requirements", "pip"],
)
def test_a_private_index_beside_the_default(world, services, monkeypatch, files, variables):
    monkeypatch.delenv("TRACKER_INDEX_URL")
    monkeypatch.setenv("PIP_INDEX_URL", f"{services.url}/simple")
    services.wheel("helper", "1.0")
    with FakeServices() as private:
        private.login = LOGIN
        private.wheel("ours", "1.0", "def old_solve(): ...")
        private.wheel("ours", "2.0", requires=["helper"])
        address = private.url.replace("//", "//me:sesame@") + "/simple"
        for name, text in {
            "requirements.txt": "ours==1.0",
            "a.py": "import ours\nours.old_solve()",
            **files,
        }.items():
            world.write(f"app/{name}", text.format(address))
        for name, value in variables.items():
            monkeypatch.setenv(name, value.format(address))
        assert_all_works()
    assert not any(seen.headers["Authorization"] for seen in services.seen)


def test_a_projects_default_index_with_uvs_variables_for_its_login(company, monkeypatch):
    company.services.login = LOGIN
    table = f"[[tool.uv.index]]\nname = 'my-own'\nurl = '{company.services.url}/simple'\ndefault = true"
    company.write("app/pyproject.toml", table)
    monkeypatch.delenv("TRACKER_INDEX_URL")
    variables = {"UV_INDEX_MY_OWN_USERNAME": "me", "UV_INDEX_MY_OWN_PASSWORD": "sesame"}
    for name, value in (variables | {"PIP_CERT": "root.pem", "PIP_INDEX_URL": closed_port()}).items():
        monkeypatch.setenv(name, value)
    assert_all_works()


def test_an_index_that_ends_early_and_refuses_other_packages(world, services, monkeypatch):
    monkeypatch.delenv("TRACKER_INDEX_URL")
    monkeypatch.setenv("PIP_INDEX_URL", f"{services.url}/simple")
    services.wheel("widget", "1.0.0", requires=["helper"])
    for version in ("1.0.0", "2.0.0"):
        services.release(f"v{version}", "- Tidy")
    services.faults["/simple/(?!widget)"] = lambda handler: handler.reply(403)
    world.write("app/requirements.txt", "widget==1.0.0\nhelper==1.0")
    world.write("app/a.py", "import widget")
    shown = world.cli("check", "app", status=3).stdout
    assert f"widget 2.0.0, since the index {services.url}/simple (PIP_INDEX_URL) ends at 1.0.0" in shown


def test_a_channel_trusts_the_same_roots(company, monkeypatch):
    company.configure(SOURCES + "notify: {team: {url_env: TEAM, feeds: [releases]}}")
    company.services.faults["/hook"] = lambda handler: handler.reply(200)
    monkeypatch.setenv("TEAM", company.services.url.replace("https", "jsons") + "/hook")
    company.cli("notify", "--test", status=3)
    monkeypatch.setenv("PIP_CERT", "root.pem")
    company.cli("notify", "--test")


def test_a_cached_public_package_does_not_stand_in_for_a_private_one(world, services):
    world.write("app/a.py", "import corp\ncorp.old()")
    upgrade = {"from_": ["corp==1.0"], "to": ["corp==2.0"]}
    for version in ("1.0", "2.0"):
        services.wheel("corp", version, "def old(): ...")
    assert Tracker().check("app", **upgrade).findings == ()
    with FakeServices() as private:
        private.wheel("corp", "1.0", "def old(): ...")
        private.wheel("corp", "2.0")
        world.write("app/uv.toml", f'[[index]]\nurl = "{private.url}/simple"')
        assert Tracker().check("app", **upgrade).verdict == "breaks"
