"""`tracker compare` on real NumPy, pandas, SciPy, Pillow and JAX, in the environments of .ci/environments."""

import json
import os
from pathlib import Path

import pytest

ENVIRONMENTS = Path(os.environ.get("TEST_ENVIRONMENTS", "")).absolute()
pytestmark = [
    pytest.mark.frameworks,
    pytest.mark.skipif("TEST_ENVIRONMENTS" not in os.environ, reason="TEST_ENVIRONMENTS is not set"),
]


@pytest.fixture
def compare(world, monkeypatch):
    monkeypatch.setenv("TRACKER_OFFLINE", "1")

    def run(code, command=("a.py",)):
        world.write("a.py", f"import numpy as np\n{code}\n")
        pythons = ENVIRONMENTS / "science", ENVIRONMENTS / "newer-science"
        return json.loads(world.cli("compare", *pythons, "--format=json", "--", *command, status=None).stdout)

    return run


def places(comparison):
    return [(each["line"], each["old"], each["new"]) for each in comparison["differences"]]


def test_operators_scalars_and_text(compare):
    comparison = compare(
        'x = np.array([200], dtype=np.uint8)[0] + 100\ntext = f"{list(np.linspace(0, 1, 2))}"'
    )
    assert places(comparison) == [(2, "300", "44"), (3, "[0.0, 1.0]", "[np.float64(0.0), np.float64(1.0)]")]


def test_tables_and_changes_in_place(compare):
    code = """import pandas as pd
pd.DataFrame({"a": [1., None, 3.]}).pct_change()
table = pd.DataFrame({"a": [1., None], "b": ["x", "y"]})
table["a"].fillna(8, inplace=True)"""
    comparison = compare(code)
    assert places(comparison)[:2] == [(3, "[0, 2]", "[nan, nan]"), (5, "[8]", "[nan]")]
    assert comparison["differences"][0]["operation"] == "pandas.DataFrame.pct_change"


def test_other_types_rounding_and_being_looked_at_change_nothing(compare):
    code = """import io, pandas as pd, scipy.sparse, scipy.linalg
from PIL import Image
table = pd.read_csv(io.StringIO("day,name\\n2024-01-01,a\\n2024-01-02,"), parse_dates=["day"])
zoned = table.set_index("day").tz_localize("UTC")
matrix = scipy.sparse.eye(40, format="csr") * 2
a = np.random.rand(40, 40)
with np.errstate(all="raise"):
    residual = a @ scipy.linalg.solve(a, np.ones(40)) - 1
    extremes = np.array([np.nan, np.inf, 1e300, 1e-300] * 20)
Image.fromarray((a * 255).astype("uint8")).save("a.png")
picture = Image.open("a.png")
assert picture.fp is not None
walker = a.flat
print(next(walker) == a[0, 0], matrix.sum(), table["name"].count(), np.asarray(picture).sum())"""
    comparison = compare(code)
    assert (comparison["verdict"], [each["line"] for each in comparison["harmless"]]) == ("same", [4])


def test_what_an_object_holds_deep_inside(world, compare, monkeypatch):
    library = "class Step:\n    def __init__(self, x): self.learnt_ = x + 100\n"
    library += "class Chain:\n    def fit(self, x): self.steps = [('last', Step(x))]"
    monkeypatch.setenv("PYTHONPATH", str(world.write("site-packages/lib.py", library).parent))
    code = "import lib, pickle\nmodel = lib.Chain()\nmodel.fit(np.uint8(200))\n"
    code += "pickle.dump(model, open('a', 'wb'))"
    (file,) = compare(code)["differences"]
    assert (file["origin"]["line"], file["at_origin"]["old"], file["at_origin"]["new"]) == (4, "300", "44")


def test_a_suite_that_measures_its_coverage(compare):
    code = "def test_a():\n    start = np.uint8(200)\n    total = start + 100"
    comparison = compare(code, ["pytest", "a.py", "--cov=."])
    assert (places(comparison), comparison["tests"][0]["differs"]) == ([(4, "300", "44")], True)
    assert "tracer" not in str(comparison["unchecked"])


def test_jax_under_grad_and_jit(compare):
    code = """import jax, jax.numpy as jnp
@jax.jit
def loss(w, x):
    y = jnp.tanh(x @ w)
    return jnp.mean(y ** 2)
w, x = jnp.ones(4), np.random.rand(8, 4)
for _ in range(20):
    w -= 0.1 * jax.grad(loss)(w, x)
print(w, jax.vmap(loss, (None, 0))(w, x).sum())"""
    assert compare(code)["verdict"] == "same"
    changed = compare(code + "\nslope = jax.grad(lambda v: v * int(np.uint8(200) + 100))(1.0)\nprint(slope)")
    assert places(changed)[0] == (11, "300", "44")
