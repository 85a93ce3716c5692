"""Work and memory that do not grow faster than a file does. benchmarks/growth.py has the times."""

import ast

import pytest

from tracker import Tracker
from tracker.usage.readers.python import source, values
from tracker.usage.readers.python.scope import Scope

ROWS = {
    "rows": ("[", "(1, -2.5e-3, 'a, [b', None),  # )\n", "]"),
    "dict": ("{", '"key": {\n"a": [1, 2]},\n', "}"),
    "one line": ("f([[", "1.5, ", "]], x)"),
}


@pytest.mark.parametrize(("opening", "row", "closing"), ROWS.values(), ids=ROWS)
def test_a_long_table_is_not_parsed_whole_and_the_lines_after_it_stay(opening, row, closing):
    text = f"T = {opening}{row * (600_000 // len(row))}{closing}\nafter()"
    tree = source.python(text.encode()).tree
    assert (len(list(ast.walk(tree))) < 100, tree.body[-1].lineno) == (True, text.count("\n") + 1)


def test_code_in_a_long_table_is_still_found(world, services):
    services.wheel("gadget", "1.0", "def old(): ...")
    services.wheel("gadget", "2.0")
    world.write(
        "app/a.py", "import gadget\nT = [\n" + "gadget.old(),\n".join(["(1, 'a'),\n" * 30_000] * 2) + "]"
    )
    assert [finding.line for finding in Tracker().check("app", from_=["gadget==1.0"]).findings] == [30_003]


def test_a_branch_costs_what_it_binds_and_not_all_that_is_bound(world, monkeypatch):
    merges, either = [], values.either
    monkeypatch.setattr(values, "either", lambda *sides: merges.append(1) or either(*sides))
    monkeypatch.setattr(Scope, "items", None)
    world.write(
        "app/a.py", "import widget\n" + "".join(f"x{n} = 1\nif x{n}: x{n} = widget.f()\n" for n in range(500))
    )
    report = Tracker(offline=True).check("app", from_=["widget==1.0"], to=["widget==2.0"])
    assert (len(merges), [gap for gap in report.unchecked if gap.kind == "file"]) == (500, [])
