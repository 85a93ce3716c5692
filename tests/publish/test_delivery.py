import json
import logging
import re
import subprocess
import sys

import pytest
import requests
from conftest import NOTES, SOURCES
from osv_records import START, record
from receivers import SECRET, Mailbox, Webhook
from running import serving, until
from typer.testing import CliRunner

from tracker.cli import app
from tracker.config import settings
from tracker.errors import InputError
from tracker.model.deliveries import Notice
from tracker.publish.delivery import dialects, messages, service
from tracker.store import database, deliveries

# Apprise is loaded once.
pytestmark = pytest.mark.xdist_group("delivery")
OLD = "# Breaking changes\n\n- Remove `widget.ancient` (#1)\n"
TODAY = "2026-03-04T13:00:00Z"


def channel(*feeds, name="hook"):
    return f"  {name}: {{url_env: {name.upper()}_URL, feeds: [{', '.join(feeds)}]}}\n"


def listing(*feeds, sources=SOURCES):
    return f"{sources}notify:\n{channel(*feeds)}"


@pytest.fixture
def hook(monkeypatch):
    with Webhook() as receiver:
        monkeypatch.setenv("HOOK_URL", receiver.url)
        yield receiver


def run(world, days_later=0):
    world.run(days_later)
    return world.workspace.notify()


def command(*args):
    return CliRunner().invoke(app, args, catch_exceptions=False)


def flaw(name, published, **more):
    return record(name, START) | {"published": published, **more}


def test_mail_and_a_webhook_get_a_release_once_also_after_being_down(
    world, services, hook, monkeypatch, caplog
):
    caplog.set_level(logging.ERROR, "mail.log")  # The mail server's own.
    caplog.set_level(logging.DEBUG)
    feeds = ("releases", "widget/releases", "silent", "widget/silent")
    world.configure(listing(*feeds) + channel(*feeds, name="mail"))
    services.release("v1.0.0", OLD)
    with Mailbox() as mailbox:
        monkeypatch.setenv("MAIL_URL", mailbox.url)
        run(world)
        assert (hook.take(), mailbox.take()) == ([], [])

        services.release("v2.0.0", NOTES)
        hook.stop()
        failed = command("run", "--strict")
        hook.start()
        assert failed.exit_code == 3
        assert "channel hook: cannot reach the service. The next run tries 2 items again." in failed.output
        (mail,) = mailbox.take()
        assert mail["Subject"] == "2 new items: widget 2.0.0"
        assert "<code>widget.old_solve</code>" in mail.get_body(["html"]).get_content()
        plain = mail.get_body(["plain"]).get_content()
        assert "<" not in plain and "/releases/tag/v2.0.0" in plain
        shown = command("status").output
        assert re.search(r"hook +failing +2 +never +cannot reach", shown)
        states = json.loads(command("status", "--format", "json").stdout)["channels"]
        assert [(s["waiting"], bool(s["error"])) for s in states] == [(2, True), (0, False)]

        services.release("v3.0.0", "- Tidy up (#300)")
        mailbox.stop()
        run(world)
        mailbox.start()
        (payload,) = hook.take()
        assert [payload["message"].count(t) for t in ("2.0.0:", "[silent]", "widget 3.0.0")] == [1, 1, 1]

        run(world)
        run(world)
        assert [mail["Subject"] for mail in mailbox.take()] == ["widget 3.0.0"]
        assert hook.take() == []
    assert [status.error for status in world.workspace.channel_status()] == [None, None]
    files = b"".join(file.read_bytes() for file in world.data.rglob("*") if file.is_file())
    assert SECRET not in failed.output + shown + caplog.text + files.decode(errors="replace")


def test_history_is_never_sent(world, services, hook):
    services.release("v1.0.0", OLD)
    run(world)
    services.release("v2.0.0", NOTES)
    services.release("Old-Name", "- Remove `widget.first` (#9)", "2025-12-20T00:00:00Z")
    services.advisories["widget"] = [flaw("CVE-1", TODAY)]
    services.advisories["old-widget"] = [flaw("CVE-2", "2025-01-01T00:00:00Z")]
    services.release("v7.0.0", NOTES, repo="acme/gadget")
    run(world, 7)
    everything = ("releases", "breaking", "security", "weekly", "watches/all", "watches/all/weekly")
    more = SOURCES + "    tags: any\n    advisories_as: [old-widget]\n  gadget: {github: acme/gadget}\n"
    world.configure(listing("silent"))
    run(world)
    world.configure(listing(*everything, sources=more + "watches: {all: {}}\n"))
    run(world)
    assert {"widget Old-Name", "gadget 7.0.0"} <= {e.title.partition(":")[0] for e in world.feed("releases")}
    # A changelog gains its past, and a flaw another id.
    services.release("v0.1.0", "- Remove `widget.proto` (#8)", "2020-01-01T00:00:00Z")
    services.advisories["widget"].append(flaw("GHSA-1", TODAY, aliases=["CVE-1"]))
    run(world)
    assert hook.take() == []


def test_what_is_read_otherwise_is_not_sent_but_a_release_that_comes_with_it_is(world, services, hook):
    services.release("v1.0.0", OLD)
    world.configure(listing("breaking"))
    run(world)
    # As after an upgrade: the same notes, and an item that no feed had.
    world.sql("DELETE FROM announced_rows")
    world.sql("DELETE FROM meta")
    world.sql("UPDATE source_rows SET configured_as = 'older'")
    services.release("v2.0.0", NOTES, "2026-02-01T00:00:00Z")
    run(world)
    text = hook.text()
    assert "old_solve" in text and "ancient" not in text


def test_each_kind_of_news_is_sent(world, services, hook):
    services.release("v2.0.0", NOTES)
    watch = SOURCES + "watches: {old: {words: [ancient]}}\n"
    world.configure(listing("releases", "breaking", "security", "watches/old/weekly", sources=watch))
    run(world)
    late = NOTES.replace("- Drop", "- Remove `widget.late` (#200)\n- Drop")
    steps = [
        (lambda: services.release("v1.9.1", OLD, "2026-03-03T00:00:00Z"), "widget 1.9.1 [error] Remove"),
        (lambda: services.release("v2.0.0", late), "widget 2.0.0 [error] Remove widget.late"),
        (lambda: services.advisories["widget"].append(flaw("CVE-1", "2025-01-01T00:00:00Z")), "CVE-1"),
        (lambda: services.upload("widget-3.0.0-py3-none-any.whl"), "widget 3.0.0: notes pending"),
        (lambda: services.release("v3.0.0", "# Deprecations\n\n- Deprecate `widget.x` (#300)"), "widget.x"),
    ]
    for happen, told in steps:
        happen()
        world.workspace.sync(world.workspace.sources())  # A sync by itself uses up no news.
        run(world)
        text = hook.text()
        assert told in text and "squash" not in text
    run(world, 5)
    assert hook.text().startswith("Week of 2026-03-02: widget 1.9.1\n- Error: Remove `widget.ancient`")
    services.faults["releases"] = lambda handler: handler.reply(404)
    run(world, 4)
    run(world)
    assert hook.text().count("no fresh data") == 1


def queue(world, count):
    world.configure(listing("releases"))
    notices = {
        f"g{n}": Notice(topic="t", title=f"Item {n}.", lines=(("", "word " * 4000),)) for n in range(count)
    }
    with database.connect(world.data / "tracker.db") as db:
        deliveries.enqueue(db, "hook", notices)


def test_a_kill_repeats_one_message_and_loses_none(world, hook, monkeypatch):
    queue(world, 3)
    sent = deliveries.sent

    def killed(db, name, guids, now):
        if "g1" in guids:
            raise KeyboardInterrupt
        sent(db, name, guids, now)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(deliveries, "sent", killed)
        world.workspace.notify()
    world.workspace.notify()
    assert [payload["title"] for payload in hook.take()] == ["Item 0.", "Item 1.", "Item 1.", "Item 2."]


def test_a_redirect_to_a_login_page_is_a_failure(world, hook):
    queue(world, 1)
    hook.answer = lambda _: 302
    (delivery,) = world.workspace.notify()
    assert (delivery.sent, delivery.waiting, "302" in delivery.error) == (0, 1, True)
    del hook.answer
    assert world.workspace.notify()[0].sent == len(hook.take()) == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    "recipients", ["to=ann@x.org,bo@x.org", "to=ann@x.org&cc=bo@x.org", "to=bo@x.org&bcc=ann@x.org"]
)
def test_a_recipient_who_is_refused_costs_the_other_nothing(world, monkeypatch, recipients):
    def received():
        world.workspace.notify()
        mails = mailbox.take()
        return [
            (m["Delivered-To"], re.findall(r"Item \d", m["Subject"] + m.get_body().get_content()))
            for m in mails
        ]

    with Mailbox() as mailbox:
        monkeypatch.setenv("HOOK_URL", f"mailto://127.0.0.1:{mailbox.port}?from=tracker@x.org&{recipients}")
        mailbox.unknown = ["bo@x.org"]
        queue(world, 1)
        assert received() == [("ann@x.org", ["Item 0"])]
        assert received() == []
        queue(world, 2)
        assert received() == [("ann@x.org", ["Item 1"])]
        assert "550" in world.workspace.channel_status()[0].error
        mailbox.unknown = []
        assert received() == [("bo@x.org", ["Item 0"]), ("bo@x.org", ["Item 1"])]
        assert (received(), world.workspace.channel_status()[0].error) == ([], None)


@pytest.mark.slow
@pytest.mark.parametrize("queued", [True, False])
def test_publishing_with_other_sources_drops_nothing(world, services, hook, queued):
    world.configure(listing("releases"))
    services.release("v1.0.0", OLD)
    run(world)
    services.release("v2.0.0", NOTES)
    world.workspace.sync(world.workspace.sources())
    if queued:
        world.workspace.publish()
    warned = world.cli("publish", "--sources", world.write("elsewhere/sources.yaml", SOURCES)).stderr
    assert "channel hook is not in" in warned
    run(world)
    assert hook.text().count("widget 2.0.0") == 1


def test_taking_a_channel_out_of_its_own_file_drops_what_waits(world, hook):
    queue(world, 1)
    world.run()
    world.configure(SOURCES)
    world.run()
    world.configure(listing("releases"))
    run(world)
    assert hook.take() == []


def test_a_refused_message_holds_up_no_other(world, hook):
    queue(world, 2)
    hook.answer = lambda payload: 400 if payload["title"] == "Item 0." else 200
    (delivery,) = world.workspace.notify()
    assert (delivery.sent, delivery.waiting, delivery.error) == (
        1,
        1,
        "the service answered 400 Bad Request.",
    )


@pytest.mark.parametrize(
    ("address", "status", "said"),
    [
        ("{url}", 0, "Sent a test message to hook."),
        ("", 3, "HOOK_URL is not set."),
        (SECRET, 3, "HOOK_URL does not hold a URL."),
        (f"nothing://{SECRET}", 3, "HOOK_URL does not hold a URL that Apprise can use."),
        ("{url} {url}2", 3, "HOOK_URL holds several URLs."),
        ("{url}?optional=yes&:refuse=1", 3, "the service answered 403 Forbidden."),
    ],
)
def test_trying_a_channel(world, hook, monkeypatch, caplog, address, status, said):
    caplog.set_level(logging.DEBUG)
    hook.answer = lambda payload: 403 if "refuse" in payload else 200
    world.configure(listing("releases"))
    monkeypatch.setenv("HOOK_URL", address.format(url=hook.url))
    done = command("notify", "--test")
    assert (done.exit_code, len(hook.take())) == (status, int(not status))
    assert said in done.output
    assert SECRET not in done.output + caplog.text


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        ("{url_env: A, feeds: [widget/silnt]}", "which is not a feed. Did you mean 'widget/silent'?"),
        ("{url_env: A, feeds: [gadgets/silent]}", "after a tracked package"),
        ("{url_env: A, feeds: []}", "it names no feed"),
        ("{url_env: $A, feeds: [weekly]}", "the name of an environment variable"),
        (f"{{url_env: 'json://{SECRET}', feeds: [weekly]}}", "an address is a secret"),
        (f"{{url_env: A, feeds: 'json://{SECRET}'}}", "an address is a secret"),
        (f"json://{SECRET}", "an address is a secret"),
    ],
)
def test_a_mistake_in_a_channel(tmp_path, entry, said):
    (tmp_path / "sources.yaml").write_text(f"{SOURCES}notify:\n  team: {entry}\n")
    with pytest.raises(InputError, match=re.escape(said)) as raised:
        settings.load()
    assert SECRET not in str(raised.value)


LOUD = "@everyone @here <!channel> <@U1> <@&2> <at>Ann</at> `<at>Bo</at> @all` &lt;!here&gt; <b>x</b> [a](http://e)"
TEAMS = (
    "https://a1.b2.environment.api.powerplatform.com:443/powerautomate/automations/direct/workflows/c3"
    "/triggers/manual/paths/invoke?api-version=1&sp=%2Ftriggers%2Fmanual%2Frun&sv=1.0&sig=d4"
)
MENTION = re.compile(r"@[\w&]|<[!@]|<at>|&lt;!|<b>x|👉|\"entities\"")


@pytest.mark.parametrize(
    ("address", "body"),
    [
        ("slack://T1/B2/c3", lambda p: p["attachments"][0]["text"]),
        ("slack://T1/B2/c3?blocks=yes", lambda p: p["attachments"][0]["blocks"][1]["text"]["text"]),
        (f"discord://{'1' * 24}/{'a' * 64}", lambda p: p["content"]),
        (TEAMS, lambda p: p["attachments"][0]["content"]["body"][-1]["text"]),
        ("tgram://123456789:abcdefg/1234", lambda p: p["text"]),
    ],
    ids=["Slack", "Slack blocks", "Discord", "Teams", "Telegram"],
)
def test_what_chat_services_are_sent(monkeypatch, address, body):
    """Their hosts are fixed, so the request is caught before it leaves."""
    posted = []

    def catch(_, request, **__):
        posted.append(json.loads(request.body))
        reply = requests.Response()
        reply.status_code, reply._content = 200, b"ok"
        return reply

    monkeypatch.setattr(requests.Session, "send", catch)
    target = service.connect(address, "URL", 1)
    monkeypatch.setattr("apprise.URLBase.throttle", lambda *_, **__: None)
    notice = Notice(topic="@here", title=LOUD, link="https://x.example/@a", lines=(("Error", LOUD),) * 8)
    for count in (1, 12):
        packed = list(messages.pack({str(n): notice for n in range(count)}, target.shape))
        assert [target.send(message) for message in packed] == [None] * len(packed)
        assert sum(len(message.guids) for message in packed) == count
    assert sum(body(payload).count("https://x.example/%40a") for payload in posted) >= 13
    for payload in posted:
        assert len(body(payload)) <= min(target.shape.body_limit, 8000)
        outside_code = re.sub(r"`<b>x</b>`", "", json.dumps(payload, ensure_ascii=False))
        assert not MENTION.search(outside_code)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Pass weights_only=True, or `a*b` [silent]", "Pass weights_only=True, or `a*b` [silent]"),
        ("In __init__, *args is ~gone~.", "In `__init__`, `*args` is `~gone~`."),
        ("See [this](http://e) and Tensor<T>", "See `[this](http://e)` and `Tensor<T>`"),
        ("# A ` stray\nmark", "\u200b# A ' stray mark"),
    ],
)
def test_upstream_text_stays_text(text, shown):
    assert dialects.chat(text) == shown


def test_a_small_limit_keeps_the_title_and_the_link():
    notice = Notice(
        topic="t", title="word " * 24, link="https://x.example/a", lines=(("", "line " * 40),) * 3
    )
    (message,) = messages.pack({"a": notice}, messages.Shape("text", 100, 0))
    assert len(message.body) <= 100 and re.fullmatch(r"word.*…\nhttps://x.example/a", message.body)


@pytest.mark.slow
def test_serve_sends(world, services, hook):
    with serving(world, listing("releases")):
        until(lambda: (world.data / "site" / "index.html").exists())
        services.release("v2.0.0", NOTES)
        until(lambda: hook.got)
    assert hook.text().startswith("widget 2.0.0: ")


def test_apprise_is_not_loaded_with_nothing_to_send(world, hook):
    world.configure(listing("releases"))
    script = (
        "import sys; from tracker.config import settings; from tracker.workspace import Workspace; "
        "assert Workspace(settings.load()).notify() and 'apprise' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
