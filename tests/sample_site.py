"""Small packages, each in a state that a page must tell truly."""

import wheels
from conftest import NOTES
from osv_records import START, record

SOURCES = """\
tracker: 1
packages:
  widget:
    github: acme/widget
    matrix: RELEASE.md
    tensor_class: widget.Tensor
    aliases: {wn: widget.numeric}
  gadget: {github: acme/gadget, pinned_as: [gadget-cpu]}
  gizmo: {github: acme/gizmo}
  unruly: {github: acme/unruly}
  labelled: {github: acme/labelled, tags: any}
  dead: {github: acme/dead}
"""

MATRIX = """\
| Version | Python | Stable CUDA |
| --- | --- | --- |
| 2.0 | >=3.10, <=3.12 | CUDA 11.8, CUDA 12.1 |
"""

WIDGET_1_3 = """\
# Deprecations

- `widget.shrink` is deprecated, and will be removed in 2.0 (#31)
- `widget.old_solve` is deprecated, and will be removed in 2.0 (#32)
- `widget.someday` is deprecated (#33)
"""

# More than a brief holds, so that its digest has counts.
WIDGET_2_1 = """\
# Breaking changes

- Drop support for CUDA 11.8 (#201)
- The default of `strict` in `widget.restore` is now `True` (#202)

  Old files now fail with `UnpicklingError: Strict restore refused this archive`.

- Remove `widget.numeric.leaf_map_with_path` and `widget.numeric.leaf_sum` (#203)
- Remove `widget.numeric.leaf_map` (#204)
- Remove `widget.fold` (#208)
- Remove `widget.Ladder` (#209)
- Remove `widget.io.peek` (#210)
- `widget.blend` now raises where its inputs are on two devices (#205)

  ```
  RuntimeError: Wanted a buffer on gpu:0 but got one on gpu:1
  ```

# Bug fixes

- Fix wrong results of `widget.median` for an even count (#206)
- Fix the spacing of the progress bar (#207)
"""

GADGET_0_2 = """\
# Breaking changes

- `gadget.sample` now returns different values for the same seed (#21)
- Remove `gadget.restore_all` (#22)
"""

PAYLOAD = "<script>window.ran = 1</script> <img src='https://x.example/a.png' onerror='window.ran = 1'>"
UNRULY = f"""\
# Breaking changes

- Remove `unruly.x` {PAYLOAD} (#9)

  ![pic](https://x.example/b.png) <a href='javascript:window.ran=1' onclick='window.ran=1'>link</a>

  <iframe src='https://x.example/'></iframe>

  ```
  {"wide " * 80}
  ```

- Remove `unruly.{"long" * 30}` and `{PAYLOAD}` (#10)

# Deprecations

- `unruly.y` is deprecated {PAYLOAD} (#11)

# Bug fixes

- Fix unruly output {PAYLOAD} (#12)
"""

_MODELS = [f"Old{letter}Model" for letter in "ABCDEFGHIJKL"]
# From each version of gizmo to its classes. Nobody wrote notes for 0.3.0, and 0.2.0 has no wheel to compare.
_GIZMO = {"0.1.0": ["Kept", "Old", *_MODELS], "0.3.0": ["Kept"]}


def stock(services):
    for repo, version, day, notes in (
        ("widget", "1.0.0", "2025-01-10", "- Tidy"),
        ("widget", "1.3.0", "2025-06-10", WIDGET_1_3),
        ("widget", "2.0.0", "2026-02-10", NOTES),
        ("widget", "2.1.0", "2026-03-02", WIDGET_2_1),
        ("gadget", "0.1.0", "2025-01-10", "- Tidy"),
        ("gadget", "0.2.0", "2026-02-20", GADGET_0_2),
        ("gizmo", "0.1.0", "2025-01-10", "- Tidy"),
        ("gizmo", "0.2.0", "2025-02-10", "- Tidy"),
        ("unruly", "1.0.0", "2025-01-10", "- Tidy"),
        ("unruly", "2.0.0", "2026-02-25", UNRULY),
    ):
        services.release(f"v{version}", notes, f"{day}T10:00:00Z", f"acme/{repo}")
        services.upload(f"{repo}-{version}.tar.gz", upload_time=f"{day}T10:00:00Z")
    for label in ("v0.1.1-beta", "v0.1.5-beta"):
        services.release(label, "- Remove `labelled.x`", "2024-01-10T10:00:00Z", "acme/labelled")
    for version, classes in _GIZMO.items():
        code = {"gizmo/__init__.py": "".join(f"class {name}: ...\n" for name in classes)}
        services.upload(f"gizmo-{version}-py3-none-any.whl", wheels.build("gizmo", version, code))
    services.files["/repos/acme/widget/contents/RELEASE.md"] = MATRIX
    high = {"database_specific": {"severity": "HIGH"}}
    services.advisories["widget"] = [record("CVE-1", START, {"fixed": "2.0.0"}, summary="Zip slip", **high)]
    services.advisories["gadget"] = [record("CVE-2", {"introduced": "0.2.0"}, package="gadget")]
    services.advisories["gizmo"] = [
        record("CVE-4", START, {"fixed": "0.2.0"}, package="gizmo", **high),
        record("CVE-5", START, {"fixed": "0.3.0"}, package="gizmo"),
    ]
    services.advisories["unruly"] = [record("CVE-3", START, package="unruly", summary=PAYLOAD, **high)]
