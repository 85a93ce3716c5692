"""Tables of cases for `check`: a module's old text, its new one, the project's code, and what is shown.

The rows of a table share one check, so each has its own words for `NAME` and `CLASS`.
"""

from dataclasses import replace

import wheels
from fake_services import FakeServices

from tracker.config import settings
from tracker.usage.project.options import Options
from tracker.workspace import Workspace

BASE = "class Layer:\n def __getattr__(self, name): return self._held[name]\n def shared(self): ..."


def filled(text, n):
    words = {"NAME": f"word_{n}x", "CLASS": f"Kind{n}", "HERE": f"widget.m{n}", "OTHER": f"other{n}"}
    for mark, word in words.items():
        text = text.replace(mark, word)
    return text


def check(rows, root):
    (root / "sources.yaml").write_text("tracker: 1\npackages: {}\n")
    (root / "app").mkdir()
    for n, (_, _, code, _) in enumerate(rows):
        for name, text in zip((f"case{n}", f"other{n}"), code.split("\n---\n"), strict=False):
            (root / "app" / f"{name}.py").write_text(filled(f"import widget, HERE as w\n{text}\n", n))
    with FakeServices() as services:
        services.upload("base-1.0-py3-none-any.whl", wheels.build("base", "1.0", {"base.py": BASE}))
        for side, version in enumerate(("1.0", "2.0")):
            files = {"widget/__init__.py": ""}
            for n, row in enumerate(rows):
                suffix = ".pyi" if row[side].startswith("# A stub") else ".py"
                files[f"widget/m{n}{suffix}"] = filled(row[side], n)
            content = wheels.build("widget", version, files, ["base"])
            services.upload(f"widget-{version}-py3-none-any.whl", content)
        loaded = settings.load(root / "sources.yaml", root / "data")
        addresses = {"index_url": f"{services.url}/simple", "osv_api": f"{services.url}/osv"}
        work = Workspace(replace(loaded, offline=False, **addresses))
        return work.check([root / "app"], Options(["widget==1.0"], ["widget==2.0"]))


def shown(report, n):
    """The confidence and the kind of each finding in a row's code."""
    found = (f for f in report.findings if f.path in (f"case{n}.py", f"other{n}.py"))
    return {f"{finding.confidence} {finding.change.triggers[0].what}" for finding in found}
