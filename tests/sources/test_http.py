"""What the HTTP client does with redirects and compression, on loopback."""

import gzip
import threading

import pytest
from fake_services import FakeServices

from tracker.errors import SourceError
from tracker.sources.http import Http
from tracker.sources.service import Service
from tracker.util import limits


@pytest.fixture
def service(services):
    with Http(40) as http:
        yield Service(http, "GitHub", services.url, token="sesame")


def redirect(status, location):
    return lambda handler: handler.reply(status, Location=location)


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
def test_a_redirected_post_keeps_its_body(service, services, status):
    services.faults["/old"] = redirect(status, "/new")
    services.faults["/new"] = lambda handler: handler.reply(200, [handler.command, handler.asked])
    assert service.request(f"{services.url}/old", body={"a": 1}, method="POST").json() == ["POST", {"a": 1}]


def test_the_token_follows_a_redirect_only_within_its_origin(service, services):
    services.files["/back"] = "done"
    with FakeServices() as other:
        services.faults["/start"] = redirect(302, f"{other.url}/away")
        other.faults["/away"] = redirect(302, f"{services.url}/back")
        assert service.request(f"{services.url}/start").content == b"done"
    assert [seen.headers["Authorization"] for seen in other.seen] == [None]
    assert [seen.headers["Authorization"] for seen in services.seen] == ["Bearer sesame"] * 2


def test_the_limit_of_redirects(service, services):
    services.files["/0"] = "done"
    for hop in range(limits.REDIRECTS + 1):
        services.faults[f"/{hop + 1}$"] = redirect(302, f"/{hop}")
    assert service.request(f"{services.url}/{limits.REDIRECTS}").content == b"done"
    with pytest.raises(SourceError, match="redirects more often"):
        service.request(f"{services.url}/{limits.REDIRECTS + 1}")


def test_a_compressed_reply_is_inflated_once(service, services):
    services.faults["."] = lambda handler: handler.reply(200, gzip.compress(b"text"), Content_Encoding="gzip")
    assert service.request(services.url).content == b"text"


def test_no_thread_outlives_a_request(service, services):
    """Only a process without threads can fork the helpers that parse code."""
    services.files["/file"] = "done"
    service.request(f"{services.url}/file")
    assert "_Download" not in [type(thread).__name__ for thread in threading.enumerate()]
