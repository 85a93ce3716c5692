-- A database of format 5, made from the tests' own notes. It is never edited.
PRAGMA journal_mode=WAL;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO meta VALUES('prepared/widget','ff5f675e9f43c078');
INSERT INTO meta VALUES('stamp/widget/advisories','1');
INSERT INTO meta VALUES('stamp/widget/stats','2');
INSERT INTO meta VALUES('stamp/widget/changes','8');
INSERT INTO meta VALUES('merged/widget','8920ef38ba8e3751');
CREATE TABLE source_rows (
    package TEXT NOT NULL, source TEXT NOT NULL,
    last_attempt TEXT, last_success TEXT, failing_since TEXT, error TEXT, note TEXT,
    configured_as TEXT, state TEXT NOT NULL DEFAULT '{}',
    PRIMARY KEY (package, source)
);
INSERT INTO source_rows VALUES('widget','releases','2026-03-05T12:00:00Z','2026-03-05T12:00:00Z',NULL,NULL,NULL,'87168971aec12c1a','{"pages": {"/repos/acme/widget/releases?per_page=100": {"etag": "\"ddae2f6d68b670a07cf5c804f66a87551d720d29b3b400429011126c3621de67\"", "next": null, "ignored": false}}, "resume": null, "whole": true}');
INSERT INTO source_rows VALUES('widget','index','2026-03-05T12:00:00Z','2026-03-05T12:00:00Z',NULL,NULL,NULL,'87168971aec12c1a','{}');
INSERT INTO source_rows VALUES('widget','advisories','2026-03-05T12:00:00Z','2026-03-05T12:00:00Z',NULL,NULL,NULL,'87168971aec12c1a','{"count": 1}');
INSERT INTO source_rows VALUES('widget','stats','2026-03-05T12:00:00Z','2026-03-05T12:00:00Z',NULL,NULL,NULL,'87168971aec12c1a','{"etag": "\"c1a80f70a407ea369ec36d986184c7ac4fadbe54b2a7b0f311824b5b35493807\"", "stats": {"stars": 900, "forks": 70, "watchers": 30, "open_issues": 12, "license": "MIT", "pushed_at": null}}');
INSERT INTO source_rows VALUES('widget','wheels','2026-03-05T12:00:00Z','2026-03-05T12:00:00Z',NULL,NULL,NULL,'','{}');
CREATE TABLE revision_rows (
    id INTEGER PRIMARY KEY,
    package TEXT NOT NULL, version TEXT NOT NULL, source TEXT NOT NULL,
    seen_at TEXT NOT NULL, digest TEXT NOT NULL, body TEXT NOT NULL
);
INSERT INTO revision_rows VALUES(1,'widget','1.0.0','releases','2026-03-04T12:00:00Z','73a72392093c3602','- Tidy');
INSERT INTO revision_rows VALUES(2,'widget','2.0.0','releases','2026-03-04T12:00:00Z','296ff65985622cc7',replace('# Breaking changes\n\n- `widget.squash` now gives different gradients at its bound (#101)\n\n  The gradient there changes from 1 to 0.\n\n- Remove `widget.old_solve` (#102)\n- Drop support for Python 3.9 (#103)\n\n# Deprecations\n\n- `widget.legacy` is deprecated, and will be removed in 3.0 (#104)\n\n# Bug fixes\n\n- Fix a crash on empty input (#105)\n','\n',char(10)));
INSERT INTO revision_rows VALUES(3,'widget','2.0.0','releases','2026-03-05T12:00:00Z','6a77d646cf227d36',replace('# Breaking changes\n\n- `widget.squash` now gives different gradients at its bound (#101)\n\n  The gradient there changes from 1 to 0.\n\n- Remove `widget.old_solve` (#102)\n- Remove `widget.late` (#300)\n- Drop support for Python 3.9 (#103)\n\n# Deprecations\n\n- `widget.legacy` is deprecated, and will be removed in 3.0 (#104)\n\n# Bug fixes\n\n- Fix a crash on empty input (#105)\n','\n',char(10)));
CREATE TABLE release_rows (
    package TEXT NOT NULL, version TEXT NOT NULL, sort_key TEXT NOT NULL,
    prerelease INTEGER NOT NULL DEFAULT 0,
    tag TEXT, url TEXT, published_at TEXT,
    first_seen TEXT, is_news INTEGER NOT NULL DEFAULT 0,
    revision_id INTEGER REFERENCES revision_rows, possibly_cut INTEGER NOT NULL DEFAULT 0,
    whole INTEGER NOT NULL DEFAULT 1, uploaded_at TEXT, listing TEXT,
    PRIMARY KEY (package, version)
);
INSERT INTO release_rows VALUES('widget','1.0.0','00.00000001.00000000.00000000.00000000-z0000-0000-z',0,'v1.0.0','https://github.example/acme/widget/releases/tag/v1.0.0','2026-01-01T00:00:00Z','2026-03-04T12:00:00Z',0,1,0,1,'2026-03-01T00:00:00Z','{"version":"1.0.0","uploaded_at":"2026-03-01T00:00:00Z","yanked":false,"yanked_reason":null,"requires_python":null,"pythons":[],"wheels":{"any":{"filename":"widget-1.0.0-py3-none-any.whl","size":335,"has_metadata":false}},"from_baseline":false}');
INSERT INTO release_rows VALUES('widget','2.0.0','00.00000002.00000000.00000000.00000000-z0000-0000-z',0,'v2.0.0','https://github.example/acme/widget/releases/tag/v2.0.0','2026-03-02T10:00:00Z','2026-03-04T12:00:00Z',0,3,0,1,'2026-03-01T00:00:00Z','{"version":"2.0.0","uploaded_at":"2026-03-01T00:00:00Z","yanked":false,"yanked_reason":null,"requires_python":null,"pythons":[],"wheels":{"any":{"filename":"widget-2.0.0-py3-none-any.whl","size":304,"has_metadata":false}},"from_baseline":false}');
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
, reach REAL, part_of TEXT, replaced_in TEXT);
INSERT INTO change_rows VALUES(1,'widget-1.0.0-t118a1de593','widget','1.0.0','other',NULL,0,'Tidy','Tidy',NULL,'https://github.example/acme/widget/releases/tag/v1.0.0','[]','[]','[]','["notes"]','medium','no heading, marker or wording gives it a kind',NULL,'[]',NULL,NULL,'[]',NULL,0,NULL,'[]',NULL,NULL,0,0,0,0,1,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO change_rows VALUES(2,'widget-2.0.0-101','widget','2.0.0','breaking','silent',1,'`widget.squash` now gives different gradients at its bound',replace('`widget.squash` now gives different gradients at its bound (#101)\n\nThe gradient there changes from 1 to 0.','\n',char(10)),NULL,'https://github.example/acme/widget/releases/tag/v2.0.0','["widget.squash", "widget.Tensor.squash"]','[]','[101]','["notes"]','high','under the heading "Breaking changes"; silent because results are said to change','gradient','[{"symbol": "widget.squash", "when": "gradient", "parameter": null, "value": null, "position": null, "exact": true, "unless_within": null}, {"symbol": "widget.Tensor.squash", "when": "gradient", "parameter": null, "value": null, "position": null, "exact": true, "unless_within": null}]',NULL,NULL,'[]',NULL,0,NULL,'[]',NULL,NULL,0,0,0,1,1,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO change_rows VALUES(3,'widget-2.0.0-102','widget','2.0.0','breaking','error',1,'Remove `widget.old_solve`','Remove `widget.old_solve` (#102)',NULL,'https://github.example/acme/widget/releases/tag/v2.0.0','["widget.old_solve"]','[]','[102]','["notes", "wheel"]','high','under the heading "Breaking changes"; error because a name goes away','name','[{"symbol": "widget.old_solve", "when": "used", "parameter": null, "value": null, "position": null, "exact": true, "unless_within": null}]',NULL,NULL,'[]',NULL,0,NULL,'[]',NULL,NULL,0,0,1,1,1,'{"id":"widget-2.0.0-102","package":"widget","version":"2.0.0","kind":"breaking","effect":"error","declared":true,"title":"Remove `widget.old_solve`","body":"Remove `widget.old_solve` (#102)","area":null,"url":"https://github.example/acme/widget/releases/tag/v2.0.0","symbols":["widget.old_solve"],"parameters":[],"refs":[102],"evidence":["notes"],"confidence":"high","reason":"under the heading \"Breaking changes\"; error because a name goes away","aspect":"name","triggers":[{"symbol":"widget.old_solve","when":"used","parameter":null,"value":null,"position":null,"exact":true,"unless_within":null}],"old_default":null,"new_default":null,"replacements":[],"removal_version":null,"wrong_results":false,"advice":null,"measurements":[],"since":null,"restored_in":null,"private":false,"undocumented":false}','["widget-2.0.0-wf11465f939"]',NULL,NULL,NULL,NULL,NULL);
INSERT INTO change_rows VALUES(4,'widget-2.0.0-103','widget','2.0.0','breaking','platform',1,'Drop support for Python 3.9','Drop support for Python 3.9 (#103)',NULL,'https://github.example/acme/widget/releases/tag/v2.0.0','[]','[]','[103]','["notes"]','high','under the heading "Breaking changes"; platform because it concerns a platform or a requirement',NULL,'[]',NULL,NULL,'[]',NULL,0,NULL,'[]',NULL,NULL,0,0,3,1,1,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO change_rows VALUES(5,'widget-2.0.0-104','widget','2.0.0','deprecation',NULL,1,'`widget.legacy` is deprecated, and will be removed in 3.0','`widget.legacy` is deprecated, and will be removed in 3.0 (#104)',NULL,'https://github.example/acme/widget/releases/tag/v2.0.0','["widget.legacy"]','[]','[104]','["notes"]','high','under the heading "Deprecations"','name','[{"symbol": "widget.legacy", "when": "used", "parameter": null, "value": null, "position": null, "exact": true, "unless_within": null}]',NULL,NULL,'[]','3.0',0,NULL,'[]',NULL,NULL,0,0,4,1,1,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO change_rows VALUES(6,'widget-2.0.0-105','widget','2.0.0','fix',NULL,1,'Fix a crash on empty input','Fix a crash on empty input (#105)',NULL,'https://github.example/acme/widget/releases/tag/v2.0.0','[]','[]','[105]','["notes"]','high','under the heading "Bug fixes"',NULL,'[]',NULL,NULL,'[]',NULL,0,NULL,'[]',NULL,NULL,0,0,5,0,1,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO change_rows VALUES(7,'widget-2.0.0-wadb2653857','widget','2.0.0','breaking','error',0,'`widget.quiet` is gone','`widget.quiet` is gone.',NULL,NULL,'["widget.quiet"]','[]','[]','["wheel"]','high','seen in the wheels of 1.0.0 and 2.0.0','name','[{"symbol": "widget.quiet", "when": "used", "parameter": null, "value": null, "position": null, "exact": true, "unless_within": null}]',NULL,NULL,'[]',NULL,0,NULL,'[]','1.0.0',NULL,0,1,1000001,1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO change_rows VALUES(8,'widget-2.0.0-300','widget','2.0.0','breaking','error',1,'Remove `widget.late`','Remove `widget.late` (#300)',NULL,'https://github.example/acme/widget/releases/tag/v2.0.0','["widget.late"]','[]','[300]','["notes"]','high','under the heading "Breaking changes"; error because a name goes away','name','[{"symbol": "widget.late", "when": "used", "parameter": null, "value": null, "position": null, "exact": true, "unless_within": null}]',NULL,NULL,'[]',NULL,0,NULL,'[]',NULL,NULL,0,0,2,1,1,NULL,NULL,'2026-03-05T12:00:00Z',NULL,NULL,NULL,NULL);
PRAGMA writable_schema=ON;
INSERT INTO sqlite_schema(type,name,tbl_name,rootpage,sql)VALUES('table','change_search','change_search',0,'CREATE VIRTUAL TABLE change_search USING fts5(
    title, body, symbols, content = change_rows, content_rowid = row_id, tokenize = porter
)');
CREATE TABLE IF NOT EXISTS 'change_search_data'(id INTEGER PRIMARY KEY, block BLOB);
INSERT INTO change_search_data VALUES(1,X'082c3a0e');
INSERT INTO change_search_data VALUES(10,X'000000000108080008010101020101030101040101050101060101070101080101');
INSERT INTO change_search_data VALUES(137438953473,X'0000001005307469646901080201010204');
INSERT INTO change_search_data VALUES(274877906945,X'000000d50230300206010113010131020601011102023031020601010b010261740208080101080105626f756e6402080a01010a01056368616e67020601010f0106646966666572020806010106010466726f6d0206010110010467697665020805010105020772616469656e74020a07010107080102697402080901010901036e6f77020804010104010673717561736802100301010301020305010674656e736f72020601020502026865020601010c04027265020601010e02016f0206010112010677696467657402100201010201020204040808090a0d0c0e0b0c100a0b120d090908');
INSERT INTO change_search_data VALUES(412316860417,X'000000490430313032030601010601036f6c64030e04010104010203010572656d6f760308020101020104736f6c76030e050101050102040106776964676574030e03010103010202040a0e0d0f');
INSERT INTO change_search_data VALUES(549755813889,X'0000005404303130330406010108010133040806010106010139040807010107010464726f700408020101020103666f720408040101040106707974686f6e0408050101050107737570706f7274040803010103040a09090c0b0e');
INSERT INTO change_search_data VALUES(687194767361,X'0000008f02303005080c01010c0103313034050601010d01013305080b01010b0103616e640508060101060102626505080801010801066465707265630508050101050102696e05080a01010a02017305080401010401066c6567616369050e03010103010203010572656d6f760508090101090106776964676574050e0201010201020203026c6c05080701010704090a090b0a0e0a09110d11');
INSERT INTO change_search_data VALUES(824633720833,X'0000005304303130350606010108010161060803010103010563726173680608040101040105656d70746906080601010601036669780608020101020105696e70757406080701010701026f6e060805010105040a090d0d0b0d');
INSERT INTO change_search_data VALUES(962072674305,X'0000003b0530676f6e650708050101050102697307080401010401057175696574070e030101030102030106776964676574070e02010102010202040c0a10');
INSERT INTO change_search_data VALUES(1099511627777,X'0000003b0430333030080601010501046c617465080e04010104010203010572656d6f760808020101020106776964676574080e03010103010202040a0f0d');
CREATE TABLE IF NOT EXISTS 'change_search_idx'(segid, term, pgno, PRIMARY KEY(segid, term)) WITHOUT ROWID;
INSERT INTO change_search_idx VALUES(1,X'',2);
INSERT INTO change_search_idx VALUES(2,X'',2);
INSERT INTO change_search_idx VALUES(3,X'',2);
INSERT INTO change_search_idx VALUES(4,X'',2);
INSERT INTO change_search_idx VALUES(5,X'',2);
INSERT INTO change_search_idx VALUES(6,X'',2);
INSERT INTO change_search_idx VALUES(7,X'',2);
INSERT INTO change_search_idx VALUES(8,X'',2);
CREATE TABLE IF NOT EXISTS 'change_search_docsize'(id INTEGER PRIMARY KEY, sz BLOB);
INSERT INTO change_search_docsize VALUES(1,X'010100');
INSERT INTO change_search_docsize VALUES(2,X'091205');
INSERT INTO change_search_docsize VALUES(3,X'040503');
INSERT INTO change_search_docsize VALUES(4,X'060700');
INSERT INTO change_search_docsize VALUES(5,X'0b0c02');
INSERT INTO change_search_docsize VALUES(6,X'060700');
INSERT INTO change_search_docsize VALUES(7,X'040402');
INSERT INTO change_search_docsize VALUES(8,X'030402');
CREATE TABLE IF NOT EXISTS 'change_search_config'(k PRIMARY KEY, v) WITHOUT ROWID;
INSERT INTO change_search_config VALUES('version',4);
CREATE TABLE stats_rows (
    package TEXT NOT NULL, date TEXT NOT NULL,
    stars INTEGER NOT NULL, forks INTEGER NOT NULL, watchers INTEGER, open_issues INTEGER NOT NULL,
    license TEXT, pushed_at TEXT,
    PRIMARY KEY (package, date)
);
INSERT INTO stats_rows VALUES('widget','2026-03-04',900,70,30,12,'MIT',NULL);
INSERT INTO stats_rows VALUES('widget','2026-03-05',900,70,30,12,'MIT',NULL);
CREATE TABLE comparison_rows (
    package TEXT NOT NULL, witness TEXT NOT NULL, since TEXT NOT NULL, version TEXT NOT NULL,
    from_baseline INTEGER NOT NULL, record TEXT NOT NULL,
    PRIMARY KEY (package, witness, since, version)
);
INSERT INTO comparison_rows VALUES('widget','index','1.0.0','2.0.0',0,'{"package":"widget","witness":"index","since":"1.0.0","version":"2.0.0"}');
INSERT INTO comparison_rows VALUES('widget','wheel','1.0.0','2.0.0',0,'{"package":"widget","witness":"wheel","since":"1.0.0","version":"2.0.0","facts":[{"what":"name-removed","names":["widget.old_solve"]},{"what":"name-removed","names":["widget.quiet"]}],"details":{"wheels":["widget-1.0.0-py3-none-any.whl","widget-2.0.0-py3-none-any.whl"],"unread":[]}}');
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
INSERT INTO osv_rows VALUES('widget','GHSA-a','{"affected": [{"package": {"ecosystem": "PyPI", "name": "widget"}, "ranges": [{"events": [{"introduced": "0"}, {"fixed": "8f3a"}], "type": "GIT"}, {"events": [{"introduced": "0"}, {"fixed": "2.0"}], "type": "ECOSYSTEM"}], "versions": []}], "aliases": ["CVE-1"], "database_specific": {"severity": "HIGH"}, "id": "GHSA-a", "published": "2026-02-01T00:00:00.123456789Z"}',0);
CREATE TABLE advisory_rows (
    package TEXT NOT NULL, id TEXT NOT NULL, fixed_in TEXT, record TEXT NOT NULL,
    PRIMARY KEY (package, id)
);
INSERT INTO advisory_rows VALUES('widget','CVE-1','2.0.0','{"id":"CVE-1","package":"widget","aliases":["GHSA-a"],"summary":"CVE-1","details":"","severity":"high","published":"2026-02-01T00:00:00Z","spans":[{"first":null,"fixed":"2.0.0","last":null}],"versions":[],"withdrawn":false}');
CREATE TABLE announced_rows (key TEXT PRIMARY KEY, guid TEXT NOT NULL, date TEXT NOT NULL);
INSERT INTO announced_rows VALUES('urn:ml-release-tracker:release:widget:2.0.0','urn:ml-release-tracker:release:widget:2.0.0','2026-03-02T10:00:00Z');
INSERT INTO announced_rows VALUES('urn:ml-release-tracker:release:widget:1.0.0','urn:ml-release-tracker:release:widget:1.0.0','2026-01-01T00:00:00Z');
INSERT INTO announced_rows VALUES('urn:ml-release-tracker:change:widget-2.0.0-101','urn:ml-release-tracker:change:widget-2.0.0-101','2026-03-02T10:00:00Z');
INSERT INTO announced_rows VALUES('urn:ml-release-tracker:change:widget-2.0.0-102','urn:ml-release-tracker:change:widget-2.0.0-102','2026-03-02T10:00:00Z');
INSERT INTO announced_rows VALUES('urn:ml-release-tracker:change:widget-2.0.0-103','urn:ml-release-tracker:change:widget-2.0.0-103','2026-03-02T10:00:00Z');
INSERT INTO announced_rows VALUES('urn:ml-release-tracker:unnoted:widget:2.0.0','urn:ml-release-tracker:unnoted:widget:2.0.0','2026-03-02T10:00:00Z');
INSERT INTO announced_rows VALUES('urn:ml-release-tracker:flaw:widget:CVE-1','urn:ml-release-tracker:flaw:widget:CVE-1','2026-02-01T00:00:00Z');
INSERT INTO announced_rows VALUES('urn:ml-release-tracker:week:widget:2026-01-26','urn:ml-release-tracker:week:widget:2026-01-26','2026-02-02T00:00:00Z');
INSERT INTO announced_rows VALUES('urn:ml-release-tracker:week:widget:2025-12-29','urn:ml-release-tracker:week:widget:2025-12-29','2026-01-05T00:00:00Z');
INSERT INTO announced_rows VALUES('urn:ml-release-tracker:week:feeds:2026-01-26','urn:ml-release-tracker:week:feeds:2026-01-26','2026-02-02T00:00:00Z');
INSERT INTO announced_rows VALUES('urn:ml-release-tracker:week:feeds:2025-12-29','urn:ml-release-tracker:week:feeds:2025-12-29','2026-01-05T00:00:00Z');
INSERT INTO announced_rows VALUES('urn:ml-release-tracker:change:widget-2.0.0-300','urn:ml-release-tracker:change:widget-2.0.0-300','2026-03-05T12:00:00Z');
CREATE TABLE origin_rows (
    package TEXT NOT NULL, version TEXT NOT NULL, source TEXT NOT NULL,
    tag TEXT, url TEXT, prerelease INTEGER NOT NULL,
    PRIMARY KEY (package, version, source)
);
INSERT INTO origin_rows VALUES('widget','1.0.0','releases','v1.0.0','https://github.example/acme/widget/releases/tag/v1.0.0',0);
INSERT INTO origin_rows VALUES('widget','2.0.0','releases','v2.0.0','https://github.example/acme/widget/releases/tag/v2.0.0',0);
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
, named_in TEXT);
CREATE TABLE deprecation_rows (
    id TEXT NOT NULL, package TEXT NOT NULL, symbol TEXT, parameter TEXT,
    deprecated_in TEXT NOT NULL, due_in TEXT, removed_in TEXT, status TEXT NOT NULL, removed_by TEXT
);
CREATE TABLE fault_rows (
    part TEXT NOT NULL, package TEXT NOT NULL, version TEXT NOT NULL,
    message TEXT NOT NULL, reader TEXT NOT NULL,
    PRIMARY KEY (part, package, version)
);
CREATE TABLE receipt_rows (
    channel TEXT NOT NULL, guid TEXT NOT NULL, recipient TEXT NOT NULL,
    PRIMARY KEY (channel, guid, recipient)
);
CREATE INDEX revision_by_release ON revision_rows (package, version, source, id, digest);
CREATE INDEX change_by_release ON change_rows (package, version, position);
CREATE INDEX change_notable ON change_rows (package, version) WHERE notable;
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
CREATE VIEW releases AS
SELECT package, version, sort_key,
       coalesce(published_at, uploaded_at, CASE WHEN is_news THEN first_seen END) AS date,
       prerelease, tag, url, revision_id IS NOT NULL AS has_notes, possibly_cut,
       coalesce(json_extract(listing, '$.yanked'), 0) AS yanked,
       json_extract(listing, '$.requires_python') AS requires_python,
       json_extract(listing, '$.pythons') AS pythons
FROM release_rows;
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
CREATE INDEX deprecation_by_package ON deprecation_rows (package);
CREATE VIEW deprecations AS
SELECT package, symbol, parameter, deprecated_in, due_in, removed_in, status, id FROM deprecation_rows;
CREATE VIEW python_drops AS
SELECT package, json_extract(fact.value, '$.old') AS python, version
FROM comparison_rows, json_each(record, '$.facts') fact
WHERE witness = 'index' AND json_extract(fact.value, '$.what') = 'python-dropped';
CREATE VIEW faults AS SELECT package, version, part, message FROM fault_rows;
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
PRAGMA writable_schema=OFF;
CREATE TABLE project_rows (
    project TEXT NOT NULL, project_verdict TEXT NOT NULL, error TEXT,
    package TEXT, version TEXT, assumed INTEGER, behind INTEGER,
    target TEXT, verdict TEXT, findings INTEGER, advisories TEXT
);
CREATE VIEW projects AS
SELECT project, package, version, assumed, behind, target, verdict, findings, advisories,
       project_verdict, error
FROM project_rows;
COMMIT;
PRAGMA application_id=1296847444;
PRAGMA user_version=5;
