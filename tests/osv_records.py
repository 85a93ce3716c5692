"""Builds OSV records."""


def record(id_, *events, aliases=(), package="widget", **more):
    ranges = [
        {"type": "GIT", "events": [{"introduced": "0"}, {"fixed": "8f3a"}]},
        {"type": "ECOSYSTEM", "events": list(events)},
    ]
    affected = [
        {
            "package": {"name": package, "ecosystem": "PyPI"},
            "ranges": ranges,
            "versions": more.pop("versions", []),
        }
    ]
    return {
        "id": id_,
        "aliases": list(aliases),
        "affected": affected,
        "published": "2026-02-01T00:00:00.123456789Z",
        **more,
    }


START = {"introduced": "0"}
