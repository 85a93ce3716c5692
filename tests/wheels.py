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
        info = f"{name.replace('-', '_')}-{version}.dist-info"
        wheel.writestr(
            f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{fields}"
        )
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{info}/RECORD", "")
    return buffer.getvalue()
