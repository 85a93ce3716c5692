-- Silent changes, newest first
SELECT date(date) AS day, package, version, title
FROM changes
WHERE effect = 'silent' AND confidence != 'low' AND NOT private AND NOT prerelease AND part_of IS NULL
ORDER BY date DESC;

-- Breaking changes in each release of torch
SELECT version, sum(effect = 'silent') AS silent, sum(effect = 'error') AS errors, sum(effect = 'platform') AS platform
FROM changes
WHERE package = 'torch' AND kind = 'breaking' AND declared AND NOT prerelease
GROUP BY version ORDER BY sort_key;

-- Everything that happened to one symbol
SELECT version, kind, effect, title
FROM changes, json_each(symbols)
WHERE json_each.value = 'torch.load' AND NOT prerelease AND part_of IS NULL
ORDER BY sort_key;

-- Deprecations with a promised removal
SELECT package, version, removal_version, title
FROM changes
WHERE kind = 'deprecation' AND removal_version IS NOT NULL AND NOT prerelease
ORDER BY date DESC;

-- Removals that are overdue
SELECT d.package, symbol, parameter, deprecated_in, due_in, title
FROM deprecations d JOIN changes USING (id)
WHERE status = 'overdue'
ORDER BY d.package, sort_key;

-- How long each project gives its users, in days
WITH notice AS (
    SELECT DISTINCT d.package, id, julianday(date(gone.date)) - julianday(date(told.date)) AS days
    FROM deprecations d
    JOIN releases told ON told.package = d.package AND told.version = deprecated_in
    JOIN releases gone ON gone.package = d.package AND gone.version = removed_in
    WHERE removed_in != deprecated_in AND days IS NOT NULL
), ranked AS (
    SELECT *, row_number() OVER (PARTITION BY package ORDER BY days) AS n, count(*) OVER (PARTITION BY package) AS total
    FROM notice
)
SELECT package, total AS removals, min(days) AS shortest,
       avg(days) FILTER (WHERE n IN ((total + 1) / 2, (total + 2) / 2)) AS median, max(days) AS longest
FROM ranked
GROUP BY package ORDER BY median;

-- When each project dropped a Python version
SELECT package, python, version, date(date) AS day
FROM python_drops JOIN releases USING (package, version)
ORDER BY package, sort_key, length(python), python;

-- Defaults that changed
SELECT package, version, symbols ->> 0 AS symbol, parameters ->> 0 AS parameter, old_default, new_default
FROM changes
WHERE aspect = 'default' AND new_default IS NOT NULL AND confidence != 'low'
  AND NOT private AND NOT prerelease AND part_of IS NULL
ORDER BY date DESC;

-- How many breaking changes each project declares, and how many it does not
SELECT package, sum(declared) AS declared, sum(NOT declared AND evidence LIKE '%notes%') AS inferred,
       sum(undocumented) AS undocumented
FROM changes
WHERE kind = 'breaking' AND confidence != 'low' AND NOT private AND NOT prerelease AND part_of IS NULL
GROUP BY package;

-- What running two versions showed
SELECT version, json_each.value ->> 'snippet' AS snippet, json_each.value ->> 'old' AS old, json_each.value ->> 'new' AS new
FROM changes, json_each(measurements)
ORDER BY sort_key;

-- Releases whose notes we lack
SELECT package, version, date(date) AS day
FROM releases
WHERE NOT has_notes AND NOT prerelease
ORDER BY package, sort_key;

-- Serious advisories and their fixes
SELECT package, id, severity, fixed_in, summary
FROM advisories
WHERE severity IN ('critical', 'high') AND NOT withdrawn
ORDER BY published DESC;

-- Stars gained in the last thirty days
SELECT package, max(stars) - min(stars) AS gained, max(stars) AS stars
FROM repo_stats
WHERE date >= date((SELECT max(date) FROM repo_stats), '-30 days')
GROUP BY package ORDER BY gained DESC;
