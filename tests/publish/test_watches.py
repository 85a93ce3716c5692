from dataclasses import replace
from types import SimpleNamespace

import pytest
from conftest import NOTES, SOURCES
from osv_records import START, record

from tracker.config.tracked import Config, Watch
from tracker.publish import spelling, watches

CONFIG = Config(tracker=1, packages={"torch": {"github": "a/b"}, "widget": {"github": "a/c"}})
CATALOGS = [SimpleNamespace(name=name, releases=[]) for name in CONFIG.packages]


@pytest.mark.parametrize(
    ("symbol", "packages", "advice"),
    [
        ("torch.clmap", [], "Did you mean 'torch.clamp'?"),
        ("torch.nn.Liner", [], "Did you mean 'torch.nn.Linear'?"),
        ("torch.Tensor.clmap", [], "Did you mean 'torch.Tensor.clamp'?"),
        ("torch.optm.*", [], ""),
        ("torch.Linear", [], "Did you mean 'torch.nn.Linear'?"),
        ("FSDP", ["torch"], "write 'words: [FSDP]'"),
        ("FSDP", [], None),
        ("widget.anything", [], None),
        ("torch.qr", [], None),
        ("nn.Linear", ["torch"], None),
        ("torch.nn.Linear.forward", [], None),
        ("torch.distributed.fsdp", [], None),
        ("torch.optim.*", [], None),
        ("torch._dynamo.config", [], None),
    ],
)
def test_a_symbol_that_no_version_has(symbol, packages, advice):
    found = list(spelling.warnings(CONFIG, CATALOGS, Watch(symbols=[symbol], packages=packages)))
    assert [advice in warning for warning in found] == [True] * (advice is not None), found


@pytest.mark.parametrize(
    ("word", "text", "found"),
    [
        ("FSDP", "`fsdp_config` is gone", True),
        ("FSDP", "FSDP2 shards otherwise", True),
        ("fsdp", "`FSDPStrategy`", True),
        ("device mesh", "`DeviceMesh` and device-mesh", True),
        ("device mesh", "`DeviceMesh`", True),
        ("optimizer", "All optimizers", True),
        ("C++", "Needs C++20", True),
        ("amp", "An example of `clamp`, amplified", False),
        ("Python 3.1", "Python 3.10", False),
        ("pull", "https://x.example/pull/1", False),
    ],
)
def test_words(word, text, found):
    assert watches._says(Watch(words=[word]), text) is found


def test_a_watch_on_words_and_its_weekly_digest(world, services):
    services.release("v2.0.0", NOTES)
    services.advisories["widget"] = [
        record(name, START) | {"summary": summary, "published": "2026-03-03T00:00:00Z"}
        for name, summary in (("CVE-1", "Gradients leak"), ("CVE-2", "Paths leak"))
    ]
    world.configure(
        SOURCES + "watches:\n"
        "  ours: {words: [gradient], symbols: [old_solve]}\n  fixes: {words: [crash], kinds: [fix]}\n"
    )
    world.run()
    assert len(world.feed("watches/ours")) == 3
    assert world.feed("watches/ours/weekly") == []
    world.run(days_later=5)
    (week,) = world.feed("watches/ours/weekly")
    told = [text in week.summary for text in ("squash", "old_solve", "CVE-1", "legacy", "CVE-2")]
    assert told == [True, True, True, False, False]
    assert "empty input" in world.feed("watches/fixes/weekly")[0].summary


def test_publishing_warns_of_a_symbol(world, monkeypatch):
    monkeypatch.setattr(spelling.baseline, "names", lambda _: {"squash": ("widget.squash",)})
    world.configure(SOURCES + "watches: {ours: {symbols: [widget.sqash]}}\n")
    warnings = []
    replace(world.workspace, warn=warnings.append).publish()
    assert warnings == [
        "watch ours: no version of widget that we know has 'widget.sqash'. Did you mean 'widget.squash'?"
    ]
