"""Bytes to text."""

import ast

import pytest

from tracker.apidiff.api import reader
from tracker.usage.readers.python import source
from tracker.util.text import decode


@pytest.mark.parametrize("text", ["café", "# 中文\ntorch==2.1.0\n", "x", ""])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_unicode_is_read_however_short(text, encoding):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize(
    ("data", "text"),
    [
        (b"caf\xc3\xa9 \xff", "café \ufffd"),
        (b"\xef\xbb\xbfcaf\xc3\xa9 \xe9", "café \ufffd"),
        (b"# caf\xe9\ntorch==2.1.0", "# caf\ufffd\ntorch==2.1.0"),
        (b"a\r\nb\rc\xc2\xa0d\x1a", "a\nb\nc d"),
    ],
)
def test_damage_stays_where_it_is(data, text):
    assert decode(data) == text


@pytest.mark.parametrize(
    ("data", "name"),
    [
        ("café = 1\r\n".encode(), "café"),
        ("café = 1\n".encode("utf-8-sig"), "café"),
        ("# -*- coding: latin-1 -*-\ncafé = 1\n".encode("latin-1"), "café"),
        ("#!/bin/python\n# coding: shift_jis\n表 = '表'\n".encode("shift_jis"), "表"),
        ("café = 1\n".encode("utf-16"), "café"),
        (b"caf\xc3\xa9 = 1  # \xff\n", "café"),
    ],
)
def test_a_project_and_a_wheel_read_python_alike(data, name):
    assert ast.unparse(source.python(data).tree.body[0].targets[0]) == name
    assert list(reader.read(data).names) == [name]


@pytest.mark.parametrize("coding", ["klingon", "hex", "idna"])
def test_a_wheel_member_in_an_unusable_encoding_is_unread(coding):
    module = reader.read(f"# coding: {coding}\nx = 1\n".encode())
    assert module.open
    assert module.problem
