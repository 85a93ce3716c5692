"""What stored changes find offline: the baseline, the shipped rules and notes."""

import pytest

from tracker import Tracker

JAX = "jax==0.4.26", "jax==0.9.2", "import jax, jax.numpy as jnp"
TRANSFORMERS = (
    "transformers==4.37.2",
    "transformers==5.27.1",
    "from transformers import AutoModel, AutoTokenizer",
)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("upgrade", "cases"),
    [
        (
            TRANSFORMERS,
            {
                "AutoModel.from_pretrained('m', dtype=d, use_auth_token=False)": [("error", "high")],
                "AutoTokenizer.from_pretrained('m', use_auth_token=False)": [("error", "medium")],
                "AutoModel.from_pretrained('m', torch_dtype=None)": [("silent", "medium")],
                "AutoModel.from_pretrained('m', torch_dtype=None, dtype=d)": [],
                "AutoModel.from_pretrained('m', dtype=d, **more)": [],
                "t = AutoTokenizer.from_pretrained('m'); t.apply_chat_template(chat, tokenize=False)": [],
                "from transformers import TFAutoModel": [("error", "high")],
                "from transformers import BertTokenizerFast, CLIPImageProcessorFast": [],
                "from transformers.trainer import ALL_LAYERNORM_LAYERS": [("error", "high")],
            },
        ),
        (
            JAX,
            {
                "jnp.where(c, a, b); jnp.clip(x, 0, 1); jax.tree.map(f, params)": [],
                "def f(x: jax.Array): return x.shape, x.dtype": [],
                "jnp.where(c, a, y=b)": [("error", "high")],
                "jax.tree_map(f, params)": [("error", "high")],
            },
        ),
    ],
)
def test_findings(tmp_path, upgrade, cases):
    old, new, imports = upgrade
    (tmp_path / "a.py").write_text("\n".join([imports, *cases]))
    findings = Tracker(offline=True).check("a.py", from_=[old], to=[new]).findings
    assert {
        code: [(found.change.effect, found.confidence) for found in findings if found.line == line]
        for line, code in enumerate(cases, 2)
    } == cases


@pytest.mark.parametrize(
    ("note", "shown"),
    [
        ("`widget.f(g, None, non-None)` now raises an error", False),
        ("`widget.f` no longer accepts `None`", False),
        ("`widget.f` now requires `fun` to be passed by position", False),
        ("`widget.f` now returns a tuple", True),
    ],
)
def test_an_error_of_some_calls_is_not_shown_at_every_call(world, services, note, shown):
    services.release("v2.0.0", f"# Breaking changes\n- {note}")
    world.run()
    world.write("a.py", "import widget\nwidget.f(g, params)")
    report = Tracker(offline=True).check("a.py", from_=["widget==1.0.0"], to=["widget==2.0.0"])
    assert bool(report.findings) is shown


@pytest.mark.parametrize(
    ("note", "shown"),
    [
        ("The `depth` argument of `widget.Tree` has been removed", True),
        ("The `.depth` property has been removed from `widget.Tree`", False),
    ],
)
def test_unpacked_arguments_may_hold_only_what_the_notes_call_a_keyword(world, services, note, shown):
    services.wheel("widget", "1.0.0", "class Tree:\n def __init__(self, depth=1): self.depth = depth")
    services.wheel("widget", "2.0.0", "class Tree:\n def __init__(self): ...")
    services.release("v2.0.0", f"# Breaking changes\n- {note} (#1)")
    world.run()
    world.write("a.py", "import widget\nwidget.Tree(**options)")
    assert bool(Tracker().check("a.py", from_=["widget==1.0.0"]).findings) is shown
