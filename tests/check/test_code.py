"""Which lines meet a change, and how surely."""

import json

import pytest
from known import Known

from tracker.model.changes import Change, Trigger

TRIGGERS = [
    Trigger(symbol="torch.qr", when="used"),
    Trigger(symbol="torch.Tensor.qr", when="used"),
    Trigger(symbol="torch._six", when="used"),
    *(
        Trigger(symbol=f"torch.{name}", when="gradient", bounds=True)
        for name in ("clamp", "Tensor.clamp", "Tensor.clip")
    ),
    Trigger(symbol="torch.logsumexp", when="gradient"),
    Trigger(symbol="torch.profiler.profile", when="passed", parameter="use_cuda"),
    Trigger(symbol="torch.Options", when="passed", parameter="policy", value='"old"'),
    Trigger(symbol="torch.optim.lr_scheduler.*", when="passed", parameter="verbose"),
    Trigger(symbol="torch.utils.data.Sampler", when="passed", parameter="data_source", position=0),
    Trigger(
        symbol="torch.load",
        when="omitted",
        parameter="weights_only",
        unless_within="torch.serialization.safe_globals",
    ),
    Trigger(symbol="torch.optim.*.zero_grad", when="omitted", parameter="set_to_none", position=0),
    Trigger(symbol="torch.onnx.export", when="positional", position=3),
    Trigger(symbol="torch.save", when="omitted", parameter="retry", unless_passed="new=False"),
    Trigger(symbol="torch.Pool.drain", when="used", exact=False),
    Trigger(symbol="torch.Tensor.new_tensor", when="passed", parameter="data", position=0, value="<tensor>"),
]
CHANGE = Change(
    id="c", package="torch", version="2", kind="breaking", effect="error", title="t", triggers=TRIGGERS
)
KNOWN = Known([CHANGE])


def unread(report):
    return [gap.message for gap in report.unchecked if gap.kind == "file"]


LAYER = "class M(nn.Module):\n def __init__(self):\n  {}\n def forward(self, x):\n  {}"


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        # A default that other code may meet
        ("map(torch.load, paths)", "medium"),
        ("import inspect; inspect.signature(torch.load)", None),
        ("LOADERS = {'.pt': torch.load}", "medium"),
        ("def read(p, loader=torch.load): ...", "medium"),
        ("torch.load(p, weights_only=None)", "medium"),
        ("load = torch.load; load(p, weights_only=True)", None),
        ("def f(step_size): return torch.clamp(step_size, 0, 1)", "medium"),
        # Names
        ("torch.qr(a)", "high"),
        ("import torch as t; t.qr(a)", "high"),
        ("from torch import qr as factor", "high"),
        ("f = getattr(torch, 'qr')", "high"),
        ("import torch._six as compat", "high"),
        ("def f():\n return lib.qr\nimport torch as lib", "high"),
        ("from torch import *\nqr(a)", "medium"),
        ("torch.linalg.qr(a); np.linalg.qr(a); 'torch.qr'", None),
        ("def f(torch): torch.load(p)", None),
        ("torch.randn(2, 2).T.qr()", "high"),
        ("def f(a: torch.Tensor | None): a.qr()", "high"),
        ("def f(a): a.qr()", "medium"),
        ("def f(a: np.ndarray): a.qr()", None),
        ("torch.xpu.Pool().drain()", "medium"),
        ("from .compat import torch\ntorch.qr(a)", "medium"),
        ("from .linalg import qr\nqr(a)", None),
        ("from .state import matrix\nmatrix.qr()", "medium"),
        ("def qr(a): ...\nqr(a)", None),
        ("b: torch.Tensor = g(); b.qr()", "high"),
        ("def g(): ...\na: torch.Tensor = g(); a.qr()", "high"),
        ("def f(a: torch.dtype): a.qr()", None),
        ("def f(a):\n if isinstance(a, torch.Tensor): a.qr()", "high"),
        ("def f(a):\n if isinstance(a, np.ndarray): a.qr()", None),
        ("for a in [torch.ones(1), torch.ones(2)]: a.qr()", "high"),
        ("def f(a): a.qr.mode", "low"),
        ("def f(a: 'torch.Tensor'): a.qr()", "high"),
        ("def f(a: 'torch.qr'): ...", None),
        ("def f(a: Union[torch.Tensor, None]): a.qr()", "high"),
        ("def f(a: list[torch.Tensor] | None): a[0].qr()", "high"),
        ("def f(a: tuple[torch.Tensor, ...]): [b.qr() for b in a]", "high"),
        ("def f(a: tuple[torch.Tensor, Solver]): a[1].qr()", "medium"),
        ("def f(a: Dict[str, torch.Tensor]): a['b'].qr(); a.get('b').qr()", "high"),
        ("def f(a: dict[Solver, torch.Tensor]): [b.qr() for b in a]", "medium"),
        ("def f(a: dict[str, torch.Tensor]): [b.qr() for b in a.values()]", "high"),
        ("def f(a: dict[str, torch.Tensor]): [b.qr() for _, b in a.items()]", "high"),
        ("class A:\n b: list[torch.Tensor] = []\n def f(self): self.b[0].qr()", "high"),
        # Guards
        ("try:\n from torch._six import inf\nexcept ImportError:\n from math import inf", "low"),
        ("try:\n import torch\nexcept ImportError:\n torch = None\ntorch.qr(a)", "high"),
        ("try: from torch.linalg import qr\nexcept ImportError: from torch import qr\nqr(a)", "low"),
        ("if hasattr(torch, 'qr'): torch.qr(a)", "low"),
        ("if torch.__version__ < '2': torch.qr(a)", "low"),
        ("if torch.__version__ >= '2': torch.qr(a)", "high"),
        ("if parse('2.10') <= parse(torch.__version__): pass\nelse: torch.qr(a)", "high"),
        ("OLD = TORCH_VERSION[:2] < (2, 4)\ndef f():\n if OLD and a: torch.qr(a)", "low"),
        ("if not is_torch_version('>=', '2.0'):\n def f(): torch.qr(a)", "low"),
        ("if torch.__version__.split('+')[0] < '2.10': pass\nelse: torch.qr(a)", "medium"),
        ("if parse(torch.__version__[:3]) < parse('2.4'): torch.qr(a)", "medium"),
        ("if parse(saved.torch_version) < parse('2.4'): torch.qr(a)", "medium"),
        ("OLD = torch.__version__ < '2'\ndef f():\n global OLD; OLD = True\nif OLD: torch.qr(a)", "high"),
        ("if torch.__version__ < '2' or a: torch.qr(a)", "medium"),
        ("if torch.__version__ > '2.9': pass\nelse: torch.qr(a)", "medium"),
        ("if torch.__version__.split('.')[1] > '5': torch.qr(a)", "medium"),
        ("if np.__version__ < '2' and torch.version.cuda < '2': torch.qr(a)", "medium"),
        ("assert hasattr(torch, 'qr')\ntorch.qr(a)", "low"),
        ("try: torch.load(p, weights_only=True)\nexcept TypeError: torch.load(p)", "low"),
        ("try: f()\nexcept OSError: torch.load(p)", "high"),
        ("f = torch.a if hasattr(torch, 'a') else torch.qr\nf(a)", "low"),
        ("try: f = torch.a\nexcept AttributeError: f = torch.qr\nf(a)", "low"),
        ("if torch.__version_info__ < (2, 4): torch.qr(a)", "low"),
        ("if hasattr(a, 'b'): a.b()\nelse: torch.qr(a)", "medium"),
        # Keywords
        ("torch.profiler.profile(use_cuda=True)", "high"),
        ("torch.profiler.profile()", None),
        ("torch.profiler.profile(**options)", "medium"),
        ("options = {'record': 1}; torch.profiler.profile(**options)", None),
        ("options = dict(use_cuda=True); torch.profiler.profile(**options)", "high"),
        ("options = {}; options.update(more); torch.profiler.profile(**options)", "medium"),
        ("options = {}; options.update(use_cuda=True); torch.profiler.profile(**options)", "high"),
        ("options = {}; options[key] = 1; torch.profiler.profile(**options)", "medium"),
        ("options = {}\nif a: options['use_cuda'] = 1\ntorch.profiler.profile(**options)", "medium"),
        ("torch.Options(**{'policy': 'new', **more})", "medium"),
        ("torch.Options(**{**more, 'policy': 'new'})", None),
        ("class A: pass\ndef f() -> A | None: torch.qr(a)", "high"),
        ("torch.Options(policy='old')", "high"),
        ("torch.Options(policy='new')", None),
        ("torch.Options(policy=chosen)", "medium"),
        ("torch.optim.lr_scheduler.StepLR(o, 1, verbose=True)", "high"),
        ("Parser(verbose=True)", None),
        ("class S(torch.utils.data.Sampler):\n def __init__(self, d): super().__init__(d)", "high"),
        ("class S(torch.utils.data.Sampler):\n def __init__(self, d): super().__init__()\nS(d)", None),
        ("class S(torch.utils.data.Sampler): pass\nS(d)", "high"),
        ("torch.onnx.export(m, a, f, True)", "high"),
        ("torch.onnx.export(m, a, f, export_params=True)", None),
        ("def f(a: torch.Tensor, b: torch.Tensor): a.new_tensor(b * 2)", "high"),
        ("def f(a: torch.Tensor): a.new_tensor(data=torch.ones(1))", "high"),
        ("def f(a: torch.Tensor, b): a.new_tensor([1, 2]); a.new_tensor(b)", "low"),
        # Defaults
        ("torch.load(p)", "high"),
        ("torch.load(p, weights_only=False); json.load(f); torch.jit.load(p)", None),
        ("torch.load(p, **options)", "medium"),
        ("o = dict(weights_only=a)\nif a: o['mmap'] = True\ntorch.load(p, **o)", None),
        ("def f(**k): o = k.copy(); o['weights_only'] = False; torch.load(p, **o)", None),
        ("def f(**k): k.setdefault('weights_only', False); torch.load(p, **k)", None),
        ("o = {'weights_only': True} if torch.__version__ >= '1.13' else {}; torch.load(p, **o)", None),
        ("o = {'weights_only': True} if a else {}; torch.load(p, **o)", "medium"),
        ("o = {'weights_only': True}; o.pop('weights_only'); torch.load(p, **o)", "medium"),
        ("o = {'weights_only': True}; del o['weights_only']; torch.load(p, **o)", "medium"),
        ("o = {}\ntry: f(); o['weights_only'] = True\nexcept E: pass\ntorch.load(p, **o)", "medium"),
        ("o = {}\nwhile a: o['weights_only'] = True\ntorch.load(p, **o)", "medium"),
        ("o = {}\nmatch a:\n case 1: o['weights_only'] = True\ntorch.load(p, **o)", "medium"),
        ("o = {}; a and o.update(weights_only=True); torch.load(p, **o)", "medium"),
        ("o = {'policy': 'new'}; adjust(o); torch.Options(**o)", "medium"),
        ("o = {'policy': 'new'}; b = o; b['policy'] = 'old'; torch.Options(**o)", "medium"),
        ("O = {'policy': 'new'}\ndef f(): torch.Options(**O)\ndef g(): O['policy'] = 'old'", "medium"),
        ("O = {'policy': 'new'}\ndef f(): torch.Options(**O); torch.Options(**O)", None),
        ("torch.save(m)", "high"),
        ("torch.save(m, new=True); torch.save(m, new=a)", "high"),
        ("torch.save(m, new=False); torch.save(m, **{'new': False})", None),
        ("import functools; functools.partial(torch.load, map_location='cpu')", "medium"),
        ("with torch.serialization.safe_globals([A]): torch.load(p)", None),
        ("o = torch.optim.SGD(p); o.zero_grad()", "high"),
        ("o = torch.optim.SGD(p); o.zero_grad(False)", None),
        ("o = torch.optim.SGD(p) if a else torch.optim.Adam(p); o.zero_grad()", "high"),
        ("def f():\n class O(torch.optim.SGD): pass\n O(p).zero_grad()", "high"),
        ("class O(torch.optim.SGD):\n def zero_grad(self, **more): ...\nO(p).zero_grad()", None),
        ("for o in (torch.optim.SGD(p), torch.optim.Adam(p)): o.zero_grad()", "high"),
        ("both = [None, None]; both[0] = make(); both[0].zero_grad()", "medium"),
        ("def step(o: torch.optim._Base): o.zero_grad()", "high"),
        ("def step(o): o.zero_grad()", "medium"),
        # Gradients
        ("g = torch.zeros(4, requires_grad=True); g.clamp(0, 1)", "high"),
        ("g = torch.zeros(4); g.requires_grad_(); torch.clamp(g * 2, min=0)", "high"),
        (LAYER.format("self.g = nn.Parameter(torch.zeros(1))", "return x * self.g.clamp(0, 1)"), "high"),
        (LAYER.format("self.fc = nn.Linear(1, 1)", "return self.fc(x).clamp_(0, 1)"), "high"),
        (LAYER.format("pass", "return x.clip(0, 1)"), "medium"),
        (LAYER.format("self.register_buffer('b', torch.ones(1))", "return x * self.b.clamp(0, 1)"), None),
        ("def f(x): return torch.clamp(x, 0, 1)", "medium"),
        ("def f(x, stop):\n if stop: x = x.detach()\n return x.clamp(0, 1)", "medium"),
        ("def f(x): return x.clamp(min=1e-8)", "low"),
        ("def f(x): return x.clamp(min=2.0**-24)", "low"),
        ("def f(x): return x.clamp(-65504, 65504)", "low"),
        ("def f(x, d): return x.clamp(-32768, 32767), x.clamp(max=d**-0.5)", "medium"),
        ("def f(x):\n if not x.requires_grad: x.requires_grad_(); return torch.clamp(x, 0)", "high"),
        ("def f(x, c): return torch.log(x.clamp(min=c)), x.clamp(min=c).log()", "low"),
        ("def f(x, c): return torch.log(x.clamp(min=0) + c)", "medium"),
        ("def f(x):\n if a and not x.requires_grad: return x.clamp(0, 1)", "low"),
        ("def f(x):\n if a or not x.requires_grad: return x.clamp(0, 1)", "medium"),
        (LAYER.format("self.fc = nn.Linear(1, 1)", "return self.fc(x).clamp(-2, 2)"), "medium"),
        (LAYER.format("self.g = nn.Parameter(torch.ones(1))", "return self.g.clamp(-1, 1)"), "high"),
        ("def f(x): return x.clip(0, 1)", "low"),
        ("def f(x, w): return x.clamp(0, w - 1)", "low"),
        ("def f(x, top): return x.floor().clamp(max=top)", "low"),
        ("def f(x, at): return x.gather(1, at.clamp(min=0))", None),
        ("def f(x, mask): return x / mask.sum().clamp(min=1)", "low"),
        ("class O(torch.optim.Optimizer): pass\ndef update(p): p.clamp_(-1, 1)", "low"),
        ("np.clip(a, 0, 1); np.zeros(3).clip(0, 1)", None),
        ("def f(x):\n with torch.no_grad(): x.clamp(0, 1)", None),
        ("@torch.inference_mode()\ndef f(x): return x.clamp(0, 1)", None),
        ("def f(x):\n with torch.no_grad(), torch.enable_grad(): x.clamp(0, 1)", "medium"),
        ("def f(x): x.detach().clamp(0, 1); x.data.clamp_(0, 1); x.grad.clamp(0, 1)", None),
        ("def f(x): x.clamp(0, 9).long(); x.clamp(0, 9).to(torch.uint8); x.clamp(0, 1).cpu().numpy()", None),
        ("torch.clamp(torch.arange(4) - 1, min=0)", None),
        ("def f(x): return torch.logsumexp(x, 1)", "medium"),
        ("class O(torch.optim.Optimizer): pass\ndef f(ids): torch.logsumexp(ids, 1)", "medium"),
    ],
)
def test_matching(tmp_path, code, expected):
    path = tmp_path / "a.py"
    path.write_text(f"import json, torch, numpy as np; from torch import nn\n{code}\n")
    report = KNOWN.check(path)
    assert unread(report) == []
    assert {finding.confidence for finding in report.findings} == ({expected} if expected else set())


@pytest.mark.parametrize(
    ("body", "minor"),
    [
        ("return x.clamp(0, 1)", False),
        ("return (2 * x.float().view(-1)[0] * y).clamp(0, 1)", False),
        ("return y.gate.T.clamp(0, 1)", False),
        ("return x.clamp_(0, 1)", False),
        ("return x.clamp(0, y + 0.5)", False),
        ("if y: x = x.exp()\n return x.clamp(0, 1)", False),
        ("return (x + torch.nn.Parameter(y)).clamp(0, 1)", False),
        ("return (x - y).clamp(min=0)", True),
        ("z = x.sum(1) / 2\n return torch.clamp(z.float()[0], 0, 1)", True),
        ("a, b = y(x)\n return a.clamp(0, 1)", True),
        ("x.clamp_(0, 1)", True),
    ],
)
def test_a_gradient_matters_most_where_the_input_can_lie_on_the_bound(tmp_path, body, minor):
    path = tmp_path / "a.py"
    path.write_text(f"import torch\ntorch.nn.Parameter(a).clamp(0, 1)\ndef f(x, y):\n {body}\n")
    report = KNOWN.check(path, everything=False)
    assert (len(report.findings), len(report.folded)) == ((1, 1) if minor else (2, 0))


def test_places_where_a_gradient_may_flow_are_one_entry(tmp_path):
    path = tmp_path / "a.py"
    path.write_text("import torch\ndef f(x, y):\n (x - y).clamp(0)\n x.clamp(0)\n y.clamp(0)\n")
    report = KNOWN.check(path, everything=False)
    assert ([finding.line for finding in report.findings], report.folded[0].places) == ([4], 2)


@pytest.mark.parametrize(
    ("also", "expected"),
    [("...", "low"), ("torch.Green.create()", "medium"), ("self.inner.set_mode()", "medium")],
)
def test_a_method_that_the_project_defines_is_its_own_unless_it_uses_the_class(tmp_path, also, expected):
    trigger = Trigger(symbol="torch.Green.set_mode", when="used")
    known = Known([CHANGE.model_copy(update={"triggers": (trigger,)})])
    path = tmp_path / "a.py"
    path.write_text(f"import torch\nclass A:\n def set_mode(self): {also}\nthing.set_mode()")
    assert {finding.confidence for finding in known.check(path).findings} == {expected}


def test_a_notebook_with_magics_and_a_broken_cell(tmp_path):
    cells = [
        ("markdown", ["torch.qr(a)"]),
        ("code", ["!pip install x\n", "import torch as t"]),
        ("code", ["def ("]),
    ]
    cells += [("code", ["%%bash\n", "t.qr"]), ("code", ["x = 1\n", "%time t.qr(a)"])]
    path = tmp_path / "a.ipynb"
    path.write_text(
        json.dumps({"cells": [{"cell_type": kind, "source": lines} for kind, lines in cells]}, indent=1)
    )
    report = KNOWN.check(path)
    (finding,) = report.findings
    assert (finding.cell, finding.confidence) == (5, "high")
    assert "%time t.qr(a)" in path.read_text().split("\n")[finding.line - 1]
    assert ["cell 3" in message for message in unread(report)] == [True]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_as_editors_save_it(tmp_path, encoding):
    path = tmp_path / "a.py"
    path.write_bytes("# café\r\nimport torch\r\ntorch.qr(a)\r\n".encode(encoding))
    assert [finding.line for finding in KNOWN.check(path).findings] == [3]


@pytest.mark.parametrize(
    ("title", "kind", "name", "code", "expected"),
    [
        ("`torch.cov` now scales its result", "breaking", "a.py", "torch.cov(a)", "medium"),
        ("`torch.cov` now scales its result", "breaking", "test_a.py", "torch.cov(a)", "low"),
        ("`torch.cov` now gives NaN for empty tensors", "breaking", "a.py", "torch.cov(a)", "low"),
        ("`torch.cov` now shows a warning for batches", "deprecation", "a.py", "torch.cov(a)", "low"),
        ("`torch.cov` is deprecated", "deprecation", "a.py", "torch.cov(a)", "medium"),
        ("`torch.cov` is deprecated", "deprecation", "a.py", "with catch_warnings(): torch.cov(a)", "low"),
    ],
)
def test_a_change_of_some_calls(tmp_path, title, kind, name, code, expected):
    told = {"title": title, "kind": kind, "effect": "silent" if kind == "breaking" else None}
    change = CHANGE.model_copy(update=told | {"triggers": (Trigger(symbol="torch.cov", when="called"),)})
    (tmp_path / name).write_text(f"import torch\nfrom warnings import catch_warnings\n{code}")
    assert [finding.confidence for finding in Known([change]).check(tmp_path).findings] == [expected]
