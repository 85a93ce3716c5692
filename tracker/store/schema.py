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
    whole INTEGER NOT NULL DEFAULT 1, uploaded_at TEXT, listing TEXT,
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
    wrong_results INTEGER NOT NULL, advice TEXT, measurements TEXT NOT NULL, since TEXT, restored_in TEXT,
    private INTEGER NOT NULL, undocumented INTEGER NOT NULL,
    position INTEGER NOT NULL, notable INTEGER NOT NULL,
    from_notes INTEGER NOT NULL,
    as_classified TEXT, -- The entry before other evidence was merged into it.
    aliases TEXT,       -- The ids that this evidence would have had without the entry.
    added_at TEXT, withdrawn_at TEXT
);
CREATE INDEX change_by_release ON change_rows (package, version, position);
CREATE INDEX change_notable ON change_rows (package, version) WHERE notable;

CREATE VIRTUAL TABLE change_search USING fts5(
    title, body, symbols, content = change_rows, content_rowid = row_id, tokenize = porter
);
CREATE TRIGGER change_added AFTER INSERT ON change_rows BEGIN
    INSERT INTO change_search (rowid, title, body, symbols)
    VALUES (new.row_id, new.title, new.body, new.symbols);
END;
CREATE TRIGGER change_deleted AFTER DELETE ON change_rows BEGIN
    INSERT INTO change_search (change_search, rowid, title, body, symbols)
    VALUES ('delete', old.row_id, old.title, old.body, old.symbols);
END;
CREATE TRIGGER change_reworded AFTER UPDATE OF title, body, symbols ON change_rows
WHEN (old.title, old.body, old.symbols) != (new.title, new.body, new.symbols) BEGIN
    INSERT INTO change_search (change_search, rowid, title, body, symbols)
    VALUES ('delete', old.row_id, old.title, old.body, old.symbols);
    INSERT INTO change_search (rowid, title, body, symbols)
    VALUES (new.row_id, new.title, new.body, new.symbols);
END;

CREATE TABLE stats_rows (
    package TEXT NOT NULL, date TEXT NOT NULL,
    stars INTEGER NOT NULL, forks INTEGER NOT NULL, watchers INTEGER, open_issues INTEGER NOT NULL,
    license TEXT, pushed_at TEXT,
    PRIMARY KEY (package, date)
);

CREATE TABLE comparison_rows (
    package TEXT NOT NULL, witness TEXT NOT NULL, since TEXT NOT NULL, version TEXT NOT NULL,
    from_baseline INTEGER NOT NULL, record TEXT NOT NULL,
    PRIMARY KEY (package, witness, since, version)
);

CREATE TABLE requirement_rows (
    package TEXT NOT NULL, version TEXT NOT NULL, requires TEXT NOT NULL,
    PRIMARY KEY (package, version)
);

CREATE TABLE support_rows (
    package TEXT NOT NULL, line TEXT NOT NULL, record TEXT NOT NULL,
    PRIMARY KEY (package, line)
);

CREATE TABLE osv_rows (
    package TEXT NOT NULL, id TEXT NOT NULL, record TEXT NOT NULL, withdrawn INTEGER NOT NULL,
    PRIMARY KEY (package, id)
);

CREATE TABLE advisory_rows (
    package TEXT NOT NULL, id TEXT NOT NULL, fixed_in TEXT, record TEXT NOT NULL,
    PRIMARY KEY (package, id)
);

CREATE TABLE announced_rows (key TEXT PRIMARY KEY, guid TEXT NOT NULL, date TEXT NOT NULL);

CREATE VIEW releases AS
SELECT package, version, sort_key,
       coalesce(published_at, uploaded_at, CASE WHEN is_news THEN first_seen END) AS date,
       prerelease, tag, url, revision_id IS NOT NULL AS has_notes, possibly_cut,
       coalesce(json_extract(listing, '$.yanked'), 0) AS yanked,
       json_extract(listing, '$.requires_python') AS requires_python,
       json_extract(listing, '$.pythons') AS pythons
FROM release_rows;

CREATE VIEW changes AS
SELECT c.id, c.package, c.version, r.sort_key, coalesce(c.added_at, r.date) AS date, r.prerelease,
       kind, effect, declared, confidence, title, body, area, c.url,
       symbols, parameters, refs, evidence, reason, aspect, old_default, new_default,
       replacements, removal_version, wrong_results, measurements, private, undocumented
FROM change_rows c JOIN releases r USING (package, version)
WHERE withdrawn_at IS NULL;

CREATE VIEW revisions AS
SELECT package, version, source, seen_at, body,
       row_number() OVER (PARTITION BY package, version, source ORDER BY id) AS revision
FROM revision_rows;

CREATE VIEW advisories AS
SELECT package, id, json_extract(record, '$.aliases') AS aliases,
       json_extract(record, '$.severity') AS severity,
       json_extract(record, '$.summary') AS summary, json_extract(record, '$.details') AS details,
       json_extract(record, '$.published') AS published, fixed_in, json_extract(record, '$.spans') AS spans,
       json_extract(record, '$.withdrawn') AS withdrawn
FROM advisory_rows;

CREATE VIEW repo_stats AS
SELECT package, date, stars, forks, watchers, open_issues, license, pushed_at FROM stats_rows;
"""

_FORMAT_2 = """
CREATE TABLE origin_rows (
    package TEXT NOT NULL, version TEXT NOT NULL, source TEXT NOT NULL,
    tag TEXT, url TEXT, prerelease INTEGER NOT NULL, refused INTEGER NOT NULL,
    PRIMARY KEY (package, version, source)
);
INSERT INTO origin_rows
SELECT r.package, r.version, source, tag, url, prerelease, possibly_cut
FROM release_rows r JOIN revision_rows v ON v.id = revision_id;

ALTER TABLE change_rows ADD COLUMN reach REAL;
ALTER TABLE change_rows ADD COLUMN part_of TEXT;

DROP VIEW changes;
CREATE VIEW changes AS
SELECT c.id, c.package, c.version, r.sort_key, coalesce(c.added_at, r.date) AS date, r.prerelease,
       kind, effect, declared, confidence, title, body, area, c.url,
       symbols, parameters, refs, evidence, reason, aspect, old_default, new_default,
       replacements, removal_version, wrong_results, measurements, private, undocumented, reach, part_of
FROM change_rows c JOIN releases r USING (package, version)
WHERE withdrawn_at IS NULL;

CREATE TABLE arrival_rows (
    package TEXT NOT NULL, what TEXT NOT NULL, name TEXT NOT NULL, published INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (package, what, name)
);

CREATE TABLE delivery_rows (
    channel TEXT NOT NULL, guid TEXT NOT NULL,
    notice TEXT, -- Null once it is sent.
    PRIMARY KEY (channel, guid)
);

CREATE TABLE channel_rows (
    channel TEXT PRIMARY KEY, last_attempt TEXT, last_success TEXT, failing_since TEXT, error TEXT
);

CREATE TABLE deprecation_rows (
    id TEXT NOT NULL, package TEXT NOT NULL, symbol TEXT, parameter TEXT,
    deprecated_in TEXT NOT NULL, due_in TEXT, removed_in TEXT, status TEXT NOT NULL, removed_by TEXT
);
CREATE INDEX deprecation_by_package ON deprecation_rows (package);

CREATE VIEW deprecations AS
SELECT package, symbol, parameter, deprecated_in, due_in, removed_in, status, id FROM deprecation_rows;

CREATE VIEW python_drops AS
SELECT package, json_extract(fact.value, '$.old') AS python, version
FROM comparison_rows, json_each(record, '$.facts') fact
WHERE witness = 'index' AND json_extract(fact.value, '$.what') = 'python-dropped';
"""

_FORMAT_3 = """
CREATE TABLE fault_rows (
    part TEXT NOT NULL, package TEXT NOT NULL, version TEXT NOT NULL,
    message TEXT NOT NULL, reader TEXT NOT NULL,
    PRIMARY KEY (part, package, version)
);
CREATE VIEW faults AS SELECT package, version, part, message FROM fault_rows;
ALTER TABLE origin_rows DROP COLUMN refused;

-- Who has had a notice that still waits for a channel's other recipients.
CREATE TABLE receipt_rows (
    channel TEXT NOT NULL, guid TEXT NOT NULL, recipient TEXT NOT NULL,
    PRIMARY KEY (channel, guid, recipient)
);

-- The sources.yaml that names the channel.
ALTER TABLE channel_rows ADD COLUMN named_in TEXT;

-- A wheel's address may hold an index's token, and nothing reads a stored one.
PRAGMA secure_delete = ON;
UPDATE release_rows SET listing = json_set(
    json_remove(listing, '$.sdist.url'), '$.wheels',
    (SELECT json_group_object(key, json_remove(value, '$.url')) FROM json_each(listing, '$.wheels'))
) WHERE listing IS NOT NULL;
UPDATE source_rows SET state = '{}', note = NULL WHERE source IN ('index', 'wheels');
UPDATE source_rows SET error = 'it failed when it was last asked'
WHERE source IN ('index', 'wheels') AND error LIKE '%://%';
"""

_FORMAT_4 = """
ALTER TABLE change_rows ADD COLUMN replaced_in TEXT;

DROP VIEW changes;
CREATE VIEW changes AS
SELECT c.id, c.package, c.version, r.sort_key, coalesce(c.added_at, r.date) AS date, r.prerelease,
       kind, effect, declared, confidence, title, body, area, c.url,
       symbols, parameters, refs, evidence, reason, aspect, old_default, new_default,
       replacements, removal_version, wrong_results, measurements, private, undocumented, reach, part_of,
       restored_in, replaced_in
FROM change_rows c JOIN releases r USING (package, version)
WHERE withdrawn_at IS NULL;

CREATE VIEW release_evidence AS
SELECT package, version, sort_key, has_notes,
       (SELECT min(since) FROM comparison_rows c
        WHERE (c.package, c.version, witness) = (r.package, r.version, 'wheel')) AS wheels_since,
       (SELECT min(since) FROM comparison_rows c
        WHERE (c.package, c.version, witness) = (r.package, r.version, 'run')) AS run_since
FROM releases r;
"""

_FORMAT_5 = """
CREATE TABLE project_rows (
    project TEXT NOT NULL, project_verdict TEXT NOT NULL, error TEXT,
    package TEXT, version TEXT, assumed INTEGER, behind INTEGER,
    target TEXT, verdict TEXT, findings INTEGER, advisories TEXT
);
CREATE VIEW projects AS
SELECT project, package, version, assumed, behind, target, verdict, findings, advisories,
       project_verdict, error
FROM project_rows;
"""

# Step n takes a database from format n - 1 to format n.
MIGRATIONS = [_FORMAT_1, _FORMAT_2, _FORMAT_3, _FORMAT_4, _FORMAT_5]
