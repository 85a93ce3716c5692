"""The commands, flags and variables that the history takes from two wheels."""

import pytest
import wheels

from tracker.evidence import facts
from tracker.pipeline import inspection

SCRIPTS = "[console_scripts]\nacme = acme.cli.main:main\nacme-bench = acme.cli.bench:main\n"


def command(name, *flags):
    return f"parser = commands.add_parser('{name}')\n" + "".join(
        f"parser.add_argument('{f}')\n" for f in flags
    )


BASE = {
    "__init__.py": "",
    "cli/main.py": "from acme.cli import bench, env, serve\n",
    "cli/bench.py": command("bench", "--runs"),
    "cli/env.py": command("env"),
    "cli/serve.py": command("serve", "--port", "--host", "--url"),
    "settings.py": "os.getenv('ACME_FAST'), os.environ['OTHER_HOST']\nos.environ['ACME_SET'] = '1'\n",
}
WITHOUT_URL = command("serve", "--port", "--host")
# The files that differ in the new version, of which None is gone, and the titles.
CASES = {
    "a flag": ({"cli/serve.py": WITHOUT_URL}, ["`acme serve` no longer takes `--url`"]),
    "a flag that became a field": ({"cli/serve.py": WITHOUT_URL + "class Front:\n    url: str = ''\n"}, []),
    "a flag that another module adds": (
        {"cli/serve.py": WITHOUT_URL, "net.py": "parser.add_argument('--url')\n"},
        [],
    ),
    "a parser that is written anew": ({"cli/serve.py": command("serve", "--config")}, []),
    "a subcommand": ({"cli/env.py": None, "cli/main.py": ""}, ["The command `acme env` is gone"]),
    "a subcommand that became a function": ({"cli/env.py": None, "cli/main.py": "app.command()(env)\n"}, []),
    "only the package's own variables that it read": (
        {"settings.py": ""},
        ["The environment variable `ACME_FAST` is no longer read"],
    ),
    "a variable that is read through a constant": ({"settings.py": "FAST = 'ACME_FAST'\n"}, []),
}


@pytest.mark.parametrize("case", CASES)
def test_what_the_history_gains(world, case):
    changed, expected = CASES[case]
    paths = []
    for version, sources in (("1.0", BASE), ("2.0", BASE | changed)):
        files = {f"acme/{path}": text for path, text in sources.items() if text is not None}
        files[f"acme-{version}.dist-info/entry_points.txt"] = SCRIPTS
        paths.append(world.write(f"acme-{version}-py3-none-any.whl", wheels.build("acme", version, files)))
    kinds = ("command-removed", "flag-removed", "variable-unread")
    changes = facts.to_changes(inspection.compare_files(*paths))
    assert [change.title for change, (fact, *_) in changes if fact.what in kinds] == expected
