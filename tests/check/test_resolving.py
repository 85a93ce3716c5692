"""Code against the sources of two versions."""

import pytest
import rows

pytestmark = pytest.mark.xdist_group("resolving")

F = "def NAME(): ..."
C = "class C:\n def __init__(self): ...\n "
LAYER = "from base import Layer\nclass C(Layer):\n def __init__(self):\n  "
LOADS = "class C:\n @classmethod\n def from_pretrained(cls, path, **more): return make(cls)\n "
HOOK = "class C:\n def fit(self): self.NAME({})\n def NAME(self, {}): ..."
HEIR = "class H(w.C):\n def NAME(self, {}): ..."
FIELDS = "from dataclasses import dataclass\n@dataclass\nclass C:\n size: int = 1\n "
READ = "NAME: int = 0\n def go(self): return self.NAME"
LAZY = "def __getattr__(name):\n if name in ('NAME',):\n  {}\n return load(name)"
CHECKS = "def f(NAME=None):\n if {}: raise TypeError('no')"
CHAINS = (
    C
    + "def to(self, a): return self._moved()\n def _moved(self): return self\n def hook(self, c: 'C'): ...\n "
)
METHOD = "class CLASS:\n    def NAME(self): ..."
FILLS = "def f(NAME=None):\n if NAME is None: {}"
WARNS = FILLS.format("warn('The default of NAME will change')")
HANDS_ON = "def g(NAME={}): return NAME == 'auto'\ndef f(**k): g(**k)"
SETS_UP = "class C:\n def {}(self): self.NAME = 1\n def go(self): return self.NAME"
GONE = "high name-removed"
LOSES = "def f(NAME=1): ...", "def f(): ..."
REFUSED = "high parameter-removed"
TABLE = C + "def __getattr__(self, name): return {}\n {}\ndef other(NAME): ..."
SETS_ANY = "def put(self, k, keep=['NAME']): setattr(self, k, 1)\n "
FORBIDS = "class C: ...\ndef verify(m):\n {}: raise RuntimeError('gone')"
RAISES = "class CLASS({}): ...\ndef f(): raise CLASS('no')\ndef g(): f()"
LOSES_BASE = RAISES.format("OSError"), RAISES.format("Exception")
TRY = "try: w.f()\nexcept {}: pass"
STRUCTURE = "if TYPE_CHECKING: pass\nelse:\n table['{}'] = ['A']\n sys.modules[__name__] = Lazy(table)"
UNPACKS = "class A(TypedDict):\n {}: int\nclass B(A): ...\ndef f(**k: Unpack[B]): pick()(**k)"
PROPERTY = C + "@property\n def NAME_id(self): ..."
COMPUTES = C + "KNOWN = ['{}']\n def __getattr__(self, key): return self.find(key)\ndef other(NAME_id): ..."

# The old module, the new one, the project's code, and what is shown.
ROWS = [
    # Names
    (F, "", "w.NAME()", GONE),
    (F, F, "w.NAME()", None),
    ("", "", "w.NAME()", None),
    ("from os import sep as NAME", "", "from HERE import NAME", GONE),
    (F, "", "from HERE import *\nNAME()", GONE),
    (F, "def NAME():\n raise RuntimeError('gone')", "if hasattr(w, 'NAME'): w.NAME()", "high only-raises"),
    (F, "@deprecated('x')\n" + F, "w.NAME()", "high deprecated"),
    (F, LAZY.format("return 1"), "w.NAME()", None),
    ("__all__ = []\nhidden = ['__all__']", "__all__ = []", "w.__all__", None),
    (F, LAZY.format("raise AttributeError(name)"), "w.NAME()", "medium name-removed"),
    ("", "raise ImportError('moved')", "pass", "high only-raises"),
    (F, "", "w.NAME = print", "medium field-unread"),
    (C + "NAME = 1", C + "\ndef f(c): c.NAME", "w.C().NAME = 2", None),
    (STRUCTURE.format("NAME"), STRUCTURE.format("inner.NAME"), "w.NAME.A", GONE),
    (STRUCTURE.format("NAME"), STRUCTURE.format("NAME.inner"), "w.NAME", None),
    (PROPERTY, COMPUTES.format("NAME"), "w.C().NAME_id", None),
    (PROPERTY, COMPUTES.format("other"), "w.C().NAME_id", "medium name-removed"),
    ("def f(a): ...\ndef demo(): f('NAME')", "def f(a): ...", "w.f('NAME')", None),
    ("def f(a): ...\nregister('NAME')", "def f(a): ...", "w.f('NAME')", "medium value-unknown"),
    # Names in strings
    (F, "", "mock.patch('HERE.NAME')", GONE),
    (F, F, "mock.patch('HERE.NAME')", None),
    (F, "", "@patch.object(w, 'NAME')\ndef test(f): ...", GONE),
    (C + "def NAME(self): ...", C, "def test(monkeypatch): monkeypatch.setattr(w.C, 'NAME', print)", GONE),
    (F, "", "patch('HERE.NAME', create=True)", "medium field-unread"),
    (F, "", "setattr(w, 'NAME', print)", "medium field-unread"),
    (F, "", "if hasattr(w, 'NAME'): setattr(w, 'NAME', print)", None),
    (F, "", "session.patch('HERE.NAME/items')", None),
    (C + "NAME = 1", C, "class H(w.C):\n def f(self): setattr(self, 'NAME', 2)", None),
    # Guards
    (F, "", "try:\n from HERE import NAME\nexcept ImportError:\n NAME = None\nNAME and NAME()", None),
    (F, "", "try:\n f = w.NAME\nexcept AttributeError:\n f = None\nf()", None),
    (F, "", "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n from HERE import NAME", None),
    (F, "", "def f():\n if widget.__version__ >= '2': return\n w.NAME()", None),
    (F, "", "from compat import WIDGET_GREATER_EQUAL_2_0\nif not WIDGET_GREATER_EQUAL_2_0: w.NAME()", None),
    (C + "NAME = 1", C, "def f(c: w.C): return hasattr(c, 'NAME') and c.NAME", None),
    (F, "", "def old_NAME(): w.NAME()\nif old_version(): old_NAME()", "medium name-removed"),
    (F, "", "try: w.NAME\nexcept AttributeError: pass\nelse: w.NAME()", None),
    (F, "", "if hasattr(a, 'new_way'): a.new_way()\nelse: w.NAME()", None),
    (F, "", "if hasattr(a, 'module'): a.module.f()\nelse: w.NAME()", "medium name-removed"),
    (F, "", "if is_widget_with_mesh: pass\nelse: w.NAME()", None),
    (F, "", "if is_widget_with_mesh: w.NAME()", "medium name-removed"),
    # Attributes of objects
    (
        LAYER + "for k in ['NAME']: setattr(self, k, 1)",
        LAYER + "setattr(self, k, hasattr(a, 'NAME'))",
        "w.C().NAME",
        "medium name-removed",
    ),
    (LAYER + "self.NAME = 1", LAYER + "pass", "def f(c: w.C): c.NAME", GONE),
    (LAYER + "self.NAME = 1", LAYER + "self.register_buffer('NAME', 1)", "w.C().NAME", None),
    (LAYER + "pass\n def shared(self): ...", LAYER + "pass", "w.C().shared()", None),
    (LOADS + "def NAME(self): ...", LOADS, "m = w.C.from_pretrained('a')\nm.NAME()", GONE),
    (C + "def NAME(self): ...", C, "class H(w.C):\n def f(self): self.NAME()", GONE),
    (C + "NAME = 1", C, "class H(w.C):\n def __init__(self): self.NAME = 2\nH().NAME", None),
    (C + "def NAME(self): ...", C + "@property\n def NAME(self): ...", "w.C().NAME()", "high now-property"),
    (
        C + "def NAME(self): ...",
        C + "def NAME(self): raise NotImplementedError",
        "def f(c: w.C): c.NAME()",
        None,
    ),
    (
        C + "NAME = 1\nclass T:\n def __init__(self, c: C): self.c = c",
        C + "\nclass T:\n def __init__(self, c: C): self.c = c",
        "w.T(a).c.NAME",
        GONE,
    ),
    (
        C + "NAME = 1\ndef f() -> C: ...",
        C + "NAME = 1\nclass D: ...\ndef f() -> D: ...",
        "w.f().NAME",
        "medium return-changed",
    ),
    (C + "NAME = 1\ndef f() -> C: ...", "class D: NAME = 1\ndef f() -> D: ...", "w.f().NAME", None),
    (
        C + "def NAME(self): ...",
        C + "def load(cls, m):\n  global seen\n  m.NAME = 1",
        "w.C().NAME()",
        "medium name-removed",
    ),
    *(
        (
            TABLE.format(answer, more + "def NAME(self): ..."),
            TABLE.format(answer, more),
            "w.C().NAME()",
            shown,
        )
        for answer, more, shown in [
            ("self[name]", "", GONE),
            ("self[name]", SETS_ANY, GONE),
            ("getattr(self.inner, name)", "", "medium name-removed"),
            ("self[name] if name != 'NAME' else old", "", "medium name-removed"),
        ]
    ),
    # Exceptions
    (*LOSES_BASE, TRY.format("OSError"), "high base-removed"),
    (*LOSES_BASE, TRY.format("(KeyError, IOError)"), "high base-removed"),
    (*LOSES_BASE, "try: w.g()\nexcept OSError: pass", "medium base-removed"),
    (*LOSES_BASE, "def get(): w.f()\ntry: get()\nexcept OSError: pass", "medium base-removed"),
    (*LOSES_BASE, TRY.format("OSError") + "\nexcept Exception: raise", "medium base-removed"),
    (*LOSES_BASE, TRY.format("OSError") + "\nexcept w.CLASS: pass", None),
    (*LOSES_BASE, TRY.format("(OSError, w.CLASS)"), None),
    (*LOSES_BASE, TRY.format("FileNotFoundError"), None),
    (*LOSES_BASE, "w.f()\ntry: open(a)\nexcept OSError: pass", None),
    (RAISES.format("OSError"), RAISES.format("TimeoutError"), TRY.format("OSError"), None),
    (RAISES.format("KeyError"), RAISES.format("ValueError"), TRY.format("LookupError"), "high base-removed"),
    (
        "class Base(Exception): ...\n" + RAISES.format("Base"),
        "class Base(Exception): ...\n" + RAISES.format("Exception"),
        TRY.format("w.Base"),
        "high base-removed",
    ),
    (
        "import json\n" + RAISES.format("json.JSONDecodeError"),
        RAISES.format("ValueError"),
        "import json\n" + TRY.format("json.JSONDecodeError"),
        "high base-removed",
    ),
    # However the code came by the object
    *(
        (f"{CHAINS}NAME = 1\ndef make(): return C()", f"{CHAINS}\ndef make(): return C()", code, shown)
        for code, shown in [
            ("w.C().to(a).NAME", GONE),
            ("w.make().NAME", GONE),
            ("def get():\n c = w.C()\n if a: c = c.to(a)\n return c\nget().NAME", GONE),
            ("def get():\n c = other()\n if a: c = w.C()\n return c\nget().NAME", None),
            ("def get(): return get()\nget().NAME", None),
            ("from OTHER import get\na, c = get()\nc.NAME\n---\ndef get(): return b, w.C()", GONE),
            ("def get(): return b, w.C()\na, c = get()\na.NAME", None),
            ("def f(c):\n if isinstance(c, w.C): c.NAME", GONE),
            ("def f(c):\n if not isinstance(c, w.C): return\n c.NAME", GONE),
            ("def f(c):\n if isinstance(c, w.C): pass\n else: c.NAME\n c.NAME", None),
            ("for n, c in enumerate(ModuleList(w.C() for _ in a)): c.NAME", GONE),
            ("class A:\n def __init__(self): self.c = w.C()\nA().c.NAME", GONE),
            ("class A:\n def __init__(s): s.c = None\n def f(s): s.c.NAME\n def g(s): s.c = w.C()", GONE),
            ("class A:\n kind = w.C\n def f(self): self.kind().NAME", GONE),
            ("class H(w.C):\n def hook(self, c): c.NAME", GONE),
        ]
    ),
    (METHOD, "class CLASS: ...", "def f(c): c.NAME()", "medium name-removed"),
    *(
        (METHOD + "\nclass D: ...", "class CLASS: ...\nclass D: ...", code, "medium name-removed")
        for code in ("def f(c: w.CLASS | w.D): c.NAME()", "w.D().part.NAME()")
    ),
    (METHOD, "class CLASS: ...", "def f(c): c.NAME()\nclass A:\n def NAME(self): ...", None),
    (METHOD, "class CLASS: ...\nclass D:\n  def NAME(self): ...", "def f(c): c.NAME()", None),
    # Items of containers
    (
        "class CLASS: NAME = 1",
        "class CLASS: ...",
        "def f(all: list[w.CLASS]):\n for c in all: c.NAME",
        GONE,
    ),
    (
        "class CLASS:\n def m(self, NAME=1): ...",
        "class CLASS:\n def m(self): ...",
        "def f(all: dict[str, w.CLASS]): all['a'].m(NAME=2)",
        "high parameter-removed",
    ),
    ("class CLASS: ...", "class CLASS: ...", "def f(all: list[w.CLASS]): all[0].NAME", None),
    # Calls
    ("def f(a, NAME=1): ...", "def f(a): ...", "w.f(1, NAME=2)", "high parameter-removed"),
    ("def f(a, NAME=1): ...", "def f(a): ...", "w.f(1, **{'NAME': 2})", "high parameter-removed"),
    ("def f(NAME): ...", "def f(b): ...", "w.f(1)", None),
    ("def f(NAME): ...", "def f(b): ...", "w.f(NAME=1)", "high parameter-removed"),
    ("def f(NAME): ...", "def f(NAME, /): ...", "w.f(NAME=1)", "high parameter-by-position"),
    ("def f(a, NAME=1): ...", "def f(a, *, NAME=1): ...", "w.f(1, 2)", "high parameter-moved"),
    ("def f(NAME, b=1): ...", "def f(b, NAME=1): ...", "w.f(1, 2)", "medium parameter-moved"),
    ("def f(): ...", "def f(NAME): ...", "w.f()", "high parameter-required"),
    ("def f(): ...", "def f(NAME): ...", "w.f(**more)", None),
    ("def f(NAME=1): ...", "def f(NAME=2): ...", "w.f()", "medium default-changed"),
    ("def f(NAME=1): ...", "def f(NAME=2): ...", "w.f(1)", None),
    ("def f(num_workers=1): ...", "def f(num_workers=2): ...", "w.f()", None),
    (
        "def f(NAME=1): ...",
        "def f(NAME=None):\n if NAME is None: NAME = 2",
        "w.f()",
        "medium default-changed",
    ),
    ("def f(NAME=1): ...", "def f(NAME=None):\n NAME = 1 if NAME is None else NAME", "w.f()", None),
    (C + "def m(self, a, NAME=1): ...", C + "def m(self, a): ...", "w.C.m(c, 1)", None),
    (
        FIELDS + "NAME: int = 0",
        FIELDS,
        "class H(w.C):\n def __init__(self): super().__init__(NAME=1)",
        "high parameter-removed",
    ),
    (
        "class C(other.Model):\n a: int\n NAME: int",
        "class C(other.Model):\n a: int",
        "w.C(NAME=1)",
        "high parameter-removed",
    ),
    ("def f(mode): mode in ('NAME', 'b')", "def f(mode): mode == 'b'", "w.f('NAME')", "medium value-unknown"),
    ("def f(mode):\n 'Such as \"NAME\".'", "def f(mode): ...", "w.f('NAME')", None),
    (
        C + "\ndef f(NAME: C): ...",
        C + "\nclass D(C): ...\ndef f(NAME: D | None): ...",
        "w.f(w.C())",
        "medium type-narrowed",
    ),
    # What the function's own body does
    ("def f(NAME=None): ...", CHECKS.format("NAME is not None"), "w.f(NAME=1)", "high call-refused"),
    ("def f(NAME=None): ...", CHECKS.format("NAME is not None"), "w.f(a)", "medium call-refused"),
    ("def f(NAME=None): ...", CHECKS.format("NAME is not None"), "w.f()", None),
    ("def f(NAME=None): ...", CHECKS.format("NAME is None"), "w.f(**more)", None),
    (
        "def f(NAME=None): ...",
        CHECKS.format("not isinstance(NAME, Deprecated)"),
        "w.f(2)",
        "high call-refused",
    ),
    ("def f(NAME=None): ...", CHECKS.format("not NAME.endswith('.b')"), "w.f('x.a')", "high call-refused"),
    ("def f(NAME=None): ...", CHECKS.format("not NAME.endswith('.b')"), "w.f('x.b'); w.f(a)", None),
    ("def f(NAME=None): ...", CHECKS.format("stringify_path(NAME) == 'a'"), "w.f('a')", "high call-refused"),
    ("def f(NAME=None): ...", CHECKS.format("NAME == 1 and on_windows()"), "w.f(1)", None),
    (CHECKS.format("NAME == 1"), CHECKS.format("NAME in (1, 2)"), "w.f(1)", None),
    ("def f(NAME): ...", "def f(NAME):\n if a: NAME = 0\n if NAME: raise E", "w.f(1)", None),
    (
        FIELDS,
        FIELDS + "def __post_init__(self):\n  if self.size > 9: raise E",
        "w.C(size=10)",
        "high call-refused",
    ),
    ("def NAME(): return a, b, c", "def NAME(): return a, b", "x, y, z = w.NAME()", "high tuple-changed"),
    ("def NAME(): return a, b, c", "def NAME(): return a, b", "w.NAME()[0]", None),
    (
        "def NAME():\n r = (a,)\n return r",
        "def NAME():\n r = a + b\n return r",
        "w.NAME()[0]",
        "medium tuple-changed",
    ),
    (FILLS.format("NAME = 1"), FILLS.format("NAME = 2"), "w.f()", "medium default-changed"),
    (FILLS.format("NAME = 1"), FILLS.format("NAME = 2"), "w.f(3)", None),
    (FILLS.format("NAME = 1"), FILLS.format("NAME = 1.0"), "w.f()", None),
    (WARNS, FILLS.format("NAME = pick()"), "w.f()", "medium warning-expired"),
    (WARNS, FILLS.format("NAME = pick()"), "w.f(a)", None),
    (WARNS, WARNS, "w.f()", None),
    # Keywords behind `**` and decorators
    (HANDS_ON.format(1), HANDS_ON.format(2), "w.f()", "medium default-changed"),
    (HANDS_ON.format(1), HANDS_ON.format(2), "w.f(NAME=1)", None),
    (HANDS_ON.format(None), HANDS_ON.format("'auto'"), "w.f()", "medium default-changed"),
    (HANDS_ON.format(None), HANDS_ON.format("'other'"), "w.f()", None),
    ("def f(**k): k.pop('NAME', 1)", "def f(**k): k.pop('NAME', 2)", "w.f()", "medium default-changed"),
    (
        "@deprecate_kwarg('NAME', new='b')\ndef f(b=1): ...",
        "def f(b=1): ...",
        "w.f(NAME=1)",
        "high parameter-removed",
    ),
    ("def f(NAME=1): ...", "@renamed({'NAME': 'b'})\ndef f(b=1): ...", "w.f(NAME=1)", None),
    ("def f(NAME=1): ...", "def f(**k): use(k.pop('NAME'))", "w.f(NAME=1)", None),
    ("def f(NAME=1): ...", "def g(NAME=1): ...\ndef f(**k): g(**k)", "w.f(NAME=1)", None),
    ("def f(NAME=1): ...", UNPACKS.format("NAME"), "w.f(NAME=1)", None),
    ("def f(NAME=1): ...", UNPACKS.format("other"), "w.f(NAME=1)", "medium parameter-removed"),
    (
        "def f(**k): use(k.pop('NAME'))",
        "def g(a=1): ...\ndef f(**k): g(**k)",
        "w.f(NAME=1)",
        "high parameter-removed",
    ),
    (
        "def f(**k): use(k.pop('NAME'))",
        "def f(**k): use(k.pop('b'))",
        "w.f(NAME=1)",
        "medium keyword-ignored",
    ),
    ("def f(**k): use(k.pop('NAME', 1))", "def f(**k): ...", "w.f(NAME=1)", None),
    (
        "def f(NAME=1): ...",
        "def f(**k):\n if 'NAME' in k: warn('no')",
        "w.f(NAME=2)",
        "medium keyword-ignored",
    ),
    (
        "def f(NAME=1): ...",
        "def f(**k):\n if 'NAME' in k: raise TypeError\n use(k)",
        "w.f(NAME=1)",
        "high parameter-removed",
    ),
    ("def f(**k): use(k.pop('NAME'))", "def f(**k): pick()(**k)", "w.f(NAME=1)", "medium parameter-removed"),
    (
        C + "def f(self, NAME=1): ...",
        C + "def f(self, **k): self.loss(**k)\n @property\n def loss(self): ...\ndef g(NAME): ...",
        "w.C().f(NAME=1)",
        "medium parameter-removed",
    ),
    ("def f(**k): pick()(**k)", "def f(a=1, **k): pick()(**k)", "w.f(NAME=1)", None),
    (
        "class C:\n def __init__(self, NAME=1): ...",
        C,
        "class H(w.C):\n def __init__(self, **k): super().__init__(**k)\nH(NAME=1)",
        "high parameter-removed",
    ),
    (
        C + "def f(self, NAME=1): ...",
        C + "def f(self): ...",
        "class H(w.C):\n def f(self, **k): return super().f(**k)\nH().f(NAME=1)",
        REFUSED,
    ),
    (*LOSES, "def g(**k):\n from HERE import f\n return f(**k)\ng(NAME=1)", REFUSED),
    (*LOSES, "def g(**k):\n import HERE as m\n m.f(**k)\ng(NAME=1)", REFUSED),
    (*LOSES, "def g(**k):\n if k.get('NAME'): log(k['NAME'])\n return w.f(**k)\ng(NAME=1)", REFUSED),
    (*LOSES, "def g(**k):\n if 'NAME' in k: del k['NAME']\n w.f(**k)\ng(NAME=1)", None),
    (*LOSES, "def g(**k):\n if k.get('NAME'): return 1\n w.f(**k)\ng(NAME=1)", None),
    (*LOSES, "def g(**k):\n if 'NAME' not in k: w.f(**k)\ng(NAME=1)", None),
    (*LOSES, "def g(**k):\n if 'NAME' in k: k = known(k)\n w.f(**k)\ng(NAME=1)", None),
    # Subclasses
    (HOOK.format("1", "a"), HOOK.format("1, 2", "a, b=0"), HEIR.format("a"), "high override-mismatch"),
    (
        HOOK.format("1", "a"),
        HOOK.format("1, b=2", "a, b=0"),
        HEIR.format("a, *more"),
        "high override-mismatch",
    ),
    (HOOK.format("1, 2", "a, b"), HOOK.format("1", "a"), HEIR.format("a, b"), "high override-mismatch"),
    (HOOK.format("1", "a"), HOOK.format("1, 2", "a, b=0"), HEIR.format("a, *more"), None),
    (HOOK.format("1", "a"), HOOK.format("1", "a, b=0"), HEIR.format("a"), None),
    (
        HOOK.format("1", "a"),
        "class C:\n def fit(self): self.NAME_2()",
        HEIR.format("a"),
        "high override-unused",
    ),
    *(
        (HOOK.format("1", "a"), FORBIDS.format(test), HEIR.format("a"), shown)
        for test, shown in [
            ("if callable(getattr(m, 'NAME', None))", "high override-refused"),
            ("hook = 'NAME' if m.a else 'b'\n if hasattr(m, hook)", "high override-refused"),
            ("for hook in ('b', 'NAME'):\n  if is_overridden(hook, m)", "high override-refused"),
            ("if not hasattr(m, 'NAME')", "medium override-unused"),
            ("if hasattr(m, 'NAME') and m.strict", "medium override-unused"),
        ]
    ),
    (HOOK.format("1", "a"), "class C:\n def fit(self): self.NAME(1)", HEIR.format("a"), None),
    (
        HOOK.format("", ""),
        "class C:\n def fit(self): go(self.NAME)\n def NAME(self, a=0): ...",
        HEIR.format(""),
        "medium override-mismatch",
    ),
    (C, HOOK.format("b=1", "b"), HEIR.format("a"), "high override-mismatch"),
    (
        "class C:\n def fit(self):\n  go(self.NAME, a=1)",
        HOOK.format("b=1", "b"),
        HEIR.format("a"),
        "high override-mismatch",
    ),
    *(
        (C, SETS_UP.format(method), f"class H(w.C):\n def __init__(self): {body}\nH().go()", shown)
        for method, body, shown in [
            ("__init__", "pass", "medium setup-required"),
            ("__init__", "super().__init__()", None),
            ("__init__", "self.NAME = 2", None),
            ("post_init", "super().__init__()", "medium setup-required"),
            ("post_init", "self.post_init()", None),
            ("__post_init__", "super().__init__()", None),
            ("__init__", "pass\n def go(self): ...", None),
        ]
    ),
    (C, HOOK.format("1", "b"), HEIR.format("a"), None),
    (C, C + "@abstractmethod\n def NAME(self): ...", "class H(w.C): ...", "medium method-required"),
    (FIELDS + READ, FIELDS, "@dataclass\nclass H(w.C):\n NAME: int = 2", "high field-unread"),
    (
        "class C:\n _NAME = 0\n def go(self): return self._NAME",
        "class C:\n _new_NAME = 0\n def go(self): return self._new_NAME",
        "class H(w.C):\n _NAME = 1\n _new_NAME = 1",
        None,
    ),
    (FIELDS + READ, FIELDS + READ, "@dataclass\nclass H(w.C):\n NAME: int = 2", None),
    # Across the project's files, which `---` separates
    (
        "class C:\n def __init__(self, NAME=1): ...",
        C,
        "from OTHER import H\nH(NAME=1)\n---\nclass H(w.C): ...",
        "high parameter-removed",
    ),
    (LOADS + "NAME = 1", LOADS, "from .OTHER import m\nm.NAME\n---\nm = w.C.from_pretrained('a')", GONE),
]


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return rows.check(ROWS, tmp_path_factory.mktemp("resolving"))


@pytest.mark.parametrize("n", range(len(ROWS)))
def test_row(report, n):
    assert rows.shown(report, n) == {ROWS[n][3]} - {None}, ROWS[n]


def test_everything_was_read(report):
    assert [gap.message for gap in report.unchecked if gap.incomplete] == []
