"""Builds small wheels."""

import io
import textwrap
import zipfile


def build(name, version, files=None, requires=()):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as wheel:
        for path, content in (files or {}).items():
            wheel.writestr(path, content if isinstance(content, bytes) else textwrap.dedent(content))
        fields = "".join(f"Requires-Dist: {line}\n" for line in requires)
        wheel.writestr(f"{name}-{version}.dist-info/METADATA", f"Name: {name}\nVersion: {version}\n{fields}")
    return buffer.getvalue()
