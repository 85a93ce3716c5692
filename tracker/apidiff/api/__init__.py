"""One version's API, read from its wheels without importing them. Each layer uses those before it.

1. Files: `archive` reads a wheel, `outline` sums it up, `cache` unpacks it, and `distribution` opens that.
2. Definitions: `reader` makes the records of `definitions` from one file.
3. Names: `modules` finds a module's files, and `namespace` looks names up through imports and inheritance.
4. Routes: `resolver` follows calls and attributes, with `inference` for their classes.
5. Function bodies: `keywords`, `checks` and `returns` say what a call does.

`version.Api` is the way in.
"""
