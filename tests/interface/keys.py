"""The keys of JSON values and of JSON schemas, as paths such as `("findings", "[]", "path")`."""

from collections import defaultdict

ITEM, ANY_NAME = "[]", "NAME"


def of_value(value, path=()):
    yield path
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from of_value(inner, (*path, key))
    elif isinstance(value, list):
        for inner in value:
            yield from of_value(inner, (*path, ITEM))


def of_schema(schema):
    """Each path, with the values that it allows where the schema lists them."""
    found = defaultdict(list)

    def visit(node, path, inside):
        found[path] += node.get("enum", ())
        if (name := node.get("$ref")) and name not in inside:
            visit(schema["$defs"][name.rpartition("/")[2]], path, {*inside, name})
        for choice in (*node.get("anyOf", ()), *node.get("oneOf", ())):
            visit(choice, path, inside)
        for key, inner in node.get("properties", {}).items():
            visit(inner, (*path, key), inside)
        for keyword, step in (("items", ITEM), ("additionalProperties", ANY_NAME)):
            if isinstance(node.get(keyword), dict):
                visit(node[keyword], (*path, step), inside)

    visit(schema, (), set())
    return dict(found)


def by_parent(label, paths):
    """Such as `{"check .findings[]": ["line", "path"]}`."""
    found = defaultdict(list)
    for *parents, key in sorted(filter(None, set(paths))):
        if key not in (ITEM, ANY_NAME):
            place = "".join(step if step == ITEM else f".{step}" for step in parents)
            found[f"{label} {place}".strip()].append(key)
    return dict(sorted(found.items()))
