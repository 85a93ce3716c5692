from datetime import UTC, datetime, timedelta

import pytest
from conftest import SOURCES

from tracker.config import settings
from tracker.config import tracked as config
from tracker.errors import InputError
from tracker.serve import schedule


def load(tmp_path, text):
    (tmp_path / "sources.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return config.load(tmp_path / "sources.yaml")


def test_the_shipped_packages():
    names = (
        "torch torchvision torchaudio transformers trl peft accelerate datasets huggingface-hub unsloth vllm "
        "diffusers lightning safetensors onnx jax mlx tensorflow keras numpy "
        "pandas scikit-learn scipy xgboost"
    )
    assert list(config.load(config.shipped()).packages) == names.split()


@pytest.mark.parametrize(
    ("extra", "said"),
    [
        (
            "    changelgo: X.md\n",
            r"sources.yaml:6: packages.widget.changelgo: unknown key. Did you mean 'changelog'",
        ),
        ("  other:\n    github: nope\n", r":7: packages.other.github: 'nope' is not a repository"),
        ("    changelog: {a: b}\n", r":6: packages.widget.changelog: expected a path, or a list"),
        ("    guides: {five: G.md}\n", r":6: .*'five' is not a version"),
        ("    guides: {1.10: G.md}\n", r":6: .*Write all three parts"),
        ("    tags: py-\n", r":6: packages.widget.tags: 'py-' is not a form of tags"),
        ("  widget:\n    github: a/b\n", r":6: 'widget' is given twice"),
        ("    page: {url: 'https://x.example', selector: '>>['}\n", r":6: .*not a CSS selector"),
        ("schedule:\n  every: soon\n", r":7: schedule.every: .* like 30m"),
        ("schedule:\n  cron: 61 * * * *\n", r":7: schedule.cron: .* not a cron line"),
        ("schedule:\n  timezone: Europe/Berln\n", r":7: .*Did you mean 'Europe/Berlin'"),
        ("schedule: {cron: '0 0 31 2 *'}\n", "that date never comes"),
        ("\tstats: no\n", r":6: not valid YAML.*spaces"),
    ],
)
def test_a_mistake_gets_its_line_key_and_a_suggestion(tmp_path, extra, said):
    with pytest.raises(InputError, match=said):
        load(tmp_path, SOURCES + extra)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_as_windows_saves_it(tmp_path, encoding):
    text = "# café\n" + SOURCES
    assert load(tmp_path, text.replace("\n", "\r\n").encode(encoding)) == load(tmp_path, text)


def test_another_tools_sources_file_is_not_ours(tmp_path, monkeypatch):
    monkeypatch.delenv("TRACKER_DATA_DIR")
    (tmp_path / "sources.yaml").write_text("version: 2\nsources: []\n")
    assert "torch" in settings.load().config.packages
    assert not settings.load().data_dir.is_relative_to(tmp_path)
    (tmp_path / "sources.yaml").write_text(SOURCES)
    assert settings.load().data_dir == tmp_path / "data"


@pytest.mark.parametrize(
    ("cron", "zone", "expected"),
    [
        ("0 9 * * 1", "UTC", "Mon 09 09:00"),
        ("0 9 * * 0", "UTC", "Sun 08 09:00"),
        ("0 9 * * 7", "UTC", "Sun 08 09:00"),
        ("0 9 * * 5-7", "UTC", "Fri 06 09:00"),
        ("0 9 * * sat,sun", "UTC", "Sat 07 09:00"),
        ("0 9 20 * 4", "UTC", "Thu 05 09:00"),
        ("0 */24 * * *", "UTC", "Thu 05 00:00"),
        ("*/90 13-23/12 * * *", "UTC", "Wed 04 13:00"),
        ("@annually", "UTC", "Fri 01 00:00"),
        ("0 0 29 2 *", "UTC", "Tue 29 00:00"),
        ("@daily", "Asia/Tokyo", "Wed 04 15:00"),
    ],
)
def test_cron_lines_mean_what_crontab_means(cron, zone, expected):
    wednesday = datetime(2026, 3, 4, 12, tzinfo=UTC)
    fires = schedule.trigger(config.Schedule(cron=cron, timezone=zone)).get_next_fire_time(None, wednesday)
    assert f"{fires.astimezone(UTC):%a %d %H:%M}" == expected


def test_an_interval():
    assert schedule.trigger(config.Schedule(every="90 minutes")).interval == timedelta(minutes=90)
