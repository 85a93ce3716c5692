"""The database format. A released step is never edited: a change is a new step at the end."""

APPLICATION_ID = 0x4D4C5254  # "MLRT"

_FORMAT_1 = """
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);

CREATE TABLE source_rows (
    package TEXT NOT NULL, source TEXT NOT NULL,
    last_attempt TEXT, last_success TEXT, failing_since TEXT, error TEXT, note TEXT,
    configured_as TEXT, state TEXT NOT NULL DEFAULT '{}',
    PRIMARY KEY (package, source)
);

CREATE TABLE revision_rows (
    id INTEGER PRIMARY KEY,
    package TEXT NOT NULL, version TEXT NOT NULL, source TEXT NOT NULL,
    seen_at TEXT NOT NULL, digest TEXT NOT NULL, body TEXT NOT NULL
);
CREATE INDEX revision_by_release ON revision_rows (package, version, source, id, digest);

CREATE TABLE release_rows (
    package TEXT NOT NULL, version TEXT NOT NULL, sort_key TEXT NOT NULL,
    prerelease INTEGER NOT NULL DEFAULT 0,
    tag TEXT, url TEXT, published_at TEXT,
    first_seen TEXT, is_news INTEGER NOT NULL DEFAULT 0,
    revision_id INTEGER REFERENCES revision_rows, possibly_cut INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (package, version)
);

CREATE TABLE change_rows (
    row_id INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE, package TEXT NOT NULL, version TEXT NOT NULL,
    kind TEXT NOT NULL, effect TEXT, declared INTEGER NOT NULL,
    title TEXT NOT NULL, body TEXT NOT NULL, area TEXT, url TEXT,
    symbols TEXT NOT NULL, parameters TEXT NOT NULL, refs TEXT NOT NULL, evidence TEXT NOT NULL,
    confidence TEXT NOT NULL, reason TEXT NOT NULL, aspect TEXT, triggers TEXT NOT NULL,
    old_default TEXT, new_default TEXT, replacements TEXT NOT NULL, removal_version TEXT,
    wrong_results INTEGER NOT NULL,
    position INTEGER NOT NULL, notable INTEGER NOT NULL,
    added_at TEXT, withdrawn_at TEXT
);
CREATE INDEX change_by_release ON change_rows (package, version, position);
CREATE INDEX change_notable ON change_rows (package, version) WHERE notable;

CREATE TABLE stats_rows (
    package TEXT NOT NULL, date TEXT NOT NULL,
    stars INTEGER NOT NULL, forks INTEGER NOT NULL, watchers INTEGER, open_issues INTEGER NOT NULL,
    license TEXT, pushed_at TEXT,
    PRIMARY KEY (package, date)
);

CREATE TABLE announced_rows (key TEXT PRIMARY KEY, guid TEXT NOT NULL, date TEXT NOT NULL);

CREATE VIEW releases AS
SELECT package, version, sort_key,
       coalesce(published_at, CASE WHEN is_news THEN first_seen END) AS date,
       prerelease, tag, url, revision_id IS NOT NULL AS has_notes, possibly_cut
FROM release_rows;

CREATE VIEW changes AS
SELECT c.id, c.package, c.version, r.sort_key, coalesce(c.added_at, r.date) AS date, r.prerelease,
       kind, effect, declared, confidence, title, body, area, c.url,
       symbols, parameters, refs, evidence, reason, aspect, old_default, new_default,
       replacements, removal_version, wrong_results
FROM change_rows c JOIN releases r USING (package, version)
WHERE withdrawn_at IS NULL;

CREATE VIEW revisions AS
SELECT package, version, source, seen_at, body,
       row_number() OVER (PARTITION BY package, version, source ORDER BY id) AS revision
FROM revision_rows;

CREATE VIEW repo_stats AS
SELECT package, date, stars, forks, watchers, open_issues, license, pushed_at FROM stats_rows;
"""

# Step n takes a database from format n - 1 to format n.
MIGRATIONS = [_FORMAT_1]
