import pytest

from tracker.evidence import tracebacks

PLACE = "/env/lib/python3.12/site-packages/widget/storage.py"
ERROR = "ValueError: The archive holds code, and was refused"
PLAIN = f"""\
Traceback (most recent call last):
  File "/app/train.py", line 4, in <module>
    state = widget.restore("a.bin")
            ^^^^^^^^^^^^^^^^^^^^^^^
  File "{PLACE}", line 90, in restore
    raise ValueError(message)
{ERROR}
"""
FORMS = {
    "plain": PLAIN,
    "crlf and colour": PLAIN.replace("\n", "\r\n").replace("ValueError:", "\x1b[1;31mValueError\x1b[0m:"),
    "windows": PLAIN.replace(PLACE, r"C:\Users\A B\env\Lib\site-packages\widget\storage.py"),
    "one line": " ".join(PLAIN.split()),
    **{
        prefix: "".join(f"{prefix}{line}\n" for line in PLAIN.splitlines())
        for prefix in (
            "[rank0]: ",
            "(Worker pid=71) ERROR 03-04 12:00:01 [core.py:9] ",
            "2026-03-04T12:00:01.5Z ",
            "trainer-1  | ",
        )
    },
    "jupyter": f"""\
-------------------------------------------------
ValueError                Traceback (most recent call last)
Cell In[3], line 1
----> 1 state = widget.restore("a.bin")

File {PLACE}:90, in restore(path)
     88 except KeyError: pass
---> 90     raise ValueError(message)

{ERROR}
""",
    "rich": f"""\
╭──────── Traceback (most recent call last) ────────╮
│ {PLACE[:38]} │
│ {PLACE[38:]}:90 in restore                        │
│ ❱ 90 │   raise ValueError(message)                │
╰───────────────────────────────────────────────────╯
ValueError: The archive holds code,
and was refused
""",
    "pytest": f"{PLACE}:90: in restore\n    raise ValueError(message)\nE   {ERROR}\n",
}


@pytest.mark.parametrize("text", FORMS.values(), ids=FORMS)
def test_forms(text):
    found = tracebacks.read(text)
    assert [f"{message.raised}: {message.text}" for message in found.messages] == [ERROR]
    assert "widget" in found.modules
    assert "restore" in found.functions


def test_the_last_exception_leads_and_warnings_follow():
    chained = f"KeyError: 'a'\n\nDuring handling of the above exception, another occurred:\n\n{PLAIN}"
    found = tracebacks.read(f"{chained}\n{PLACE}:7: FutureWarning: `old` is deprecated\n  warn(text)\n")
    assert [message.raised for message in found.messages] == ["ValueError", "KeyError", "FutureWarning"]
    assert found.messages[-1].text == "`old` is deprecated"
