# What 0.1.0 offers, from scripts/record_interface.py. Users rely on each entry, so none may go.
commands:
  tracker: [--version, backup, browse, changes, check, classify, edits, history, inspect, probe,
    publish, run, search, serve, sql, stats, status, sync]
  tracker backup: [argument 1, --sources VALUE, --data-dir VALUE]
  tracker browse: [--port VALUE, --sources VALUE, --data-dir VALUE]
  tracker changes: [argument 1, argument 2, --kind VALUE, --kind may repeat, --effect VALUE,
    --effect may repeat, --all, --format VALUE, --format text, --format json, --sources VALUE,
    --data-dir VALUE, --kind breaking, --kind deprecation, --kind security, --kind regression,
    --kind fix, --kind feature, --kind other, --effect silent, --effect error, --effect platform]
  tracker check: [argument 1, argument 1 is optional, --from VALUE, --from may repeat, --to VALUE,
    --to may repeat, --python VALUE, --cuda VALUE, --env VALUE, --deps, --rules VALUE, --rules may repeat,
    --all, --fail-on VALUE, --fail-on blocked, --fail-on breaks, --fail-on review, --fail-on never,
    --format VALUE, --format text, --format json, --format markdown, --format sarif, --offline,
    --sources VALUE, --data-dir VALUE]
  tracker classify: [argument 1, --package VALUE, --version VALUE, --all, --format VALUE, --format text,
    --format json, --sources VALUE]
  tracker edits: [argument 1, argument 2, argument 2 is optional, --format VALUE, --format text,
    --format json, --sources VALUE, --data-dir VALUE]
  tracker history: [argument 1, --package VALUE, --package may repeat, --format VALUE, --format text,
    --format json, --sources VALUE, --data-dir VALUE]
  tracker inspect: [argument 1, argument 2, --all, --format VALUE, --format text, --format json,
    --sources VALUE, --data-dir VALUE]
  tracker probe: [argument 1, argument 2, --timeout VALUE, --adapter VALUE, --all, --format VALUE,
    --format text, --format json, --sources VALUE, --data-dir VALUE]
  tracker publish: [--base-url VALUE, --sources VALUE, --data-dir VALUE]
  tracker run: [argument 1, argument 1 is optional, argument 1 may repeat, --strict, --base-url VALUE,
    --offline, --sources VALUE, --data-dir VALUE]
  tracker search: [argument 1, argument 1 may repeat, --package VALUE, --package may repeat,
    --kind VALUE, --kind may repeat, --effect VALUE, --effect may repeat, --versions VALUE,
    --limit VALUE, --format VALUE, --format text, --format json, --sources VALUE, --data-dir VALUE,
    --kind breaking, --kind deprecation, --kind security, --kind regression, --kind fix, --kind feature,
    --kind other, --effect silent, --effect error, --effect platform]
  tracker serve: [--host VALUE, --port VALUE, --base-url VALUE, --offline, --sources VALUE,
    --data-dir VALUE]
  tracker sql: [argument 1, --format VALUE, --format table, --format json, --format csv, --sources VALUE,
    --data-dir VALUE]
  tracker stats: [argument 1, argument 1 is optional, argument 1 may repeat, --days VALUE, --format VALUE,
    --format text, --format json, --sources VALUE, --data-dir VALUE]
  tracker status: [--format VALUE, --format text, --format json, --sources VALUE, --data-dir VALUE]
  tracker sync: [argument 1, argument 1 is optional, argument 1 may repeat, --strict, --offline,
    --sources VALUE, --data-dir VALUE]
json:
  changes: [baseline, changes, missing, possibly_cut]
  changes .changes[]: [advice, area, aspect, body, confidence, declared, effect, evidence, id,
    kind, measurements, new_default, old_default, package, parameters, private, reason, refs,
    removal_version, replacements, restored_in, since, symbols, title, triggers, undocumented,
    url, version, wrong_results]
  changes .changes[].measurements[]: [new, old, snippet]
  changes .changes[].triggers[]: [exact, parameter, position, symbol, unless_passed, unless_within,
    value, when]
  check: [advisories, baseline, blockers, files, findings, folded, hidden, ignored, unchecked,
    upgrades, verdict, warnings]
  check .advisories[]: [aliases, fixed_in, id, package, severity, status, summary, url]
  check .blockers[]: [kind, line, message, package, path]
  check .findings[]: [advice, cell, change, confidence, ignored_because, line, path, reason,
    symbol]
  check .findings[].change: [advice, area, aspect, body, confidence, declared, effect, evidence,
    id, kind, measurements, new_default, old_default, package, parameters, private, reason,
    refs, removal_version, replacements, restored_in, since, symbols, title, triggers, undocumented,
    url, version, wrong_results]
  check .findings[].change.measurements[]: [new, old, snippet]
  check .findings[].change.triggers[]: [exact, parameter, position, symbol, unless_passed, unless_within,
    value, when]
  check .folded[]: [change, places]
  check .ignored[]: [advice, cell, change, confidence, ignored_because, line, path, reason,
    symbol]
  check .ignored[].change: [advice, area, aspect, body, confidence, declared, effect, evidence,
    id, kind, measurements, new_default, old_default, package, parameters, private, reason,
    refs, removal_version, replacements, restored_in, since, symbols, title, triggers, undocumented,
    url, version, wrong_results]
  check .ignored[].change.measurements[]: [new, old, snippet]
  check .ignored[].change.triggers[]: [exact, parameter, position, symbol, unless_passed, unless_within,
    value, when]
  check .unchecked[]: [incomplete, kind, message, package, path, versions]
  check .upgrades[]: [assumed, from, notices, package, pins, reachable, to, unmatchable, unmatched,
    without_serious_advisories]
  check .upgrades[].notices[]: [advice, area, aspect, body, confidence, declared, effect, evidence,
    id, kind, measurements, new_default, old_default, package, parameters, private, reason,
    refs, removal_version, replacements, restored_in, since, symbols, title, triggers, undocumented,
    url, version, wrong_results]
  check .upgrades[].notices[].measurements[]: [new, old, snippet]
  check .upgrades[].notices[].triggers[]: [exact, parameter, position, symbol, unless_passed,
    unless_within, value, when]
  check .upgrades[].pins[]: [line, path]
  classify: [changes]
  classify .changes[]: [advice, area, aspect, body, confidence, declared, effect, evidence,
    id, kind, measurements, new_default, old_default, package, parameters, private, reason,
    refs, removal_version, replacements, restored_in, since, symbols, title, triggers, undocumented,
    url, version, wrong_results]
  classify .changes[].measurements[]: [new, old, snippet]
  classify .changes[].triggers[]: [exact, parameter, position, symbol, unless_passed, unless_within,
    value, when]
  edits: [edits]
  edits .edits[]: [diff, seen_at, version]
  history: [advisories, changes]
  history .advisories[]: [aliases, details, id, package, published, severity, spans, summary,
    versions, withdrawn]
  history .advisories[].spans[]: [first, fixed, last]
  history .changes[]: [advice, area, aspect, body, confidence, declared, effect, evidence, id,
    kind, measurements, new_default, old_default, package, parameters, private, reason, refs,
    removal_version, replacements, restored_in, since, symbols, title, triggers, undocumented,
    url, version, wrong_results]
  history .changes[].measurements[]: [new, old, snippet]
  history .changes[].triggers[]: [exact, parameter, position, symbol, unless_passed, unless_within,
    value, when]
  inspect: [changes, unread, wheels]
  inspect .changes[]: [advice, area, aspect, body, confidence, declared, effect, evidence, id,
    kind, measurements, new_default, old_default, package, parameters, private, reason, refs,
    removal_version, replacements, restored_in, since, symbols, title, triggers, undocumented,
    url, version, wrong_results]
  inspect .changes[].measurements[]: [new, old, snippet]
  inspect .changes[].triggers[]: [exact, parameter, position, symbol, unless_passed, unless_within,
    value, when]
  probe: [builds, cases, changes, operators, skipped]
  probe .changes[]: [advice, area, aspect, body, confidence, declared, effect, evidence, id,
    kind, measurements, new_default, old_default, package, parameters, private, reason, refs,
    removal_version, replacements, restored_in, since, symbols, title, triggers, undocumented,
    url, version, wrong_results]
  probe .changes[].measurements[]: [new, old, snippet]
  probe .changes[].triggers[]: [exact, parameter, position, symbol, unless_passed, unless_within,
    value, when]
  search: [advisories, changes]
  search .advisories[]: [aliases, details, id, package, published, severity, spans, summary,
    versions, withdrawn]
  search .advisories[].spans[]: [first, fixed, last]
  search .changes[]: [advice, area, aspect, body, confidence, declared, effect, evidence, id,
    kind, measurements, new_default, old_default, package, parameters, private, reason, refs,
    removal_version, replacements, restored_in, since, symbols, title, triggers, undocumented,
    url, version, wrong_results]
  search .changes[].measurements[]: [new, old, snippet]
  search .changes[].triggers[]: [exact, parameter, position, symbol, unless_passed, unless_within,
    value, when]
  sql []: [field, view]
  stats: [stats]
  stats .stats[]: [date, forks, license, open_issues, package, pushed_at, stars, watchers]
  status: [sources]
  status .sources[]: [error, failing_since, last_attempt, last_success, note, package, source,
    stale]
views:
  advisories: [package, id, aliases, severity, summary, details, published, fixed_in, spans,
    withdrawn]
  changes: [id, package, version, sort_key, date, prerelease, kind, effect, declared, confidence,
    title, body, area, url, symbols, parameters, refs, evidence, reason, aspect, old_default,
    new_default, replacements, removal_version, wrong_results, measurements, private, undocumented]
  releases: [package, version, sort_key, date, prerelease, tag, url, has_notes, possibly_cut,
    yanked, requires_python, pythons]
  repo_stats: [package, date, stars, forks, watchers, open_issues, license, pushed_at]
  revisions: [package, version, source, seen_at, body, revision]
feeds:
  feeds/: [all.opml, breaking.atom, breaking.json, breaking.xml, releases.atom, releases.json,
    releases.xml, security.atom, security.json, security.xml, silent.atom, silent.json, silent.xml,
    weekly.atom, weekly.json, weekly.xml]
  feeds/watches/: [team.atom, team.json, team.xml]
  feeds/widget/: [breaking.atom, breaking.json, breaking.xml, releases.atom, releases.json,
    releases.xml, security.atom, security.json, security.xml, silent.atom, silent.json, silent.xml,
    weekly.atom, weekly.json, weekly.xml]
  JSON Feed: [description, feed_url, home_page_url, items, language, title, version]
  JSON Feed .items[]: [content_html, date_published, id, tags, title, url]
settings:
  sources.yaml: [packages, schedule, site, stale_after, tracker, tracker=1, watches]
  sources.yaml .packages.NAME: [advisories, advisories_as, aliases, changelog, companions, github,
    index, inspect, matrix, module, page, pinned_as, prereleases, releases, stats, tags, tags=any,
    tags=versions, tensor_class]
  sources.yaml .packages.NAME.page: [links, selector, url, version]
  sources.yaml .schedule: [cron, every, timezone]
  sources.yaml .site: [base_url, host, port, title]
  sources.yaml .watches.NAME: [effects, effects=error, effects=platform, effects=silent, kinds,
    kinds=breaking, kinds=deprecation, kinds=feature, kinds=fix, kinds=other, kinds=regression,
    kinds=security, packages, path, show_paths, symbols]
  rules file: [rules]
  rules file .rules[]: [advice, effect, effect=error, effect=platform, effect=silent, kind,
    kind=breaking, kind=deprecation, match, package, ref, source, title, version]
  rules file .rules[].match[]: [exact, parameter, position, symbol, unless_passed, unless_within,
    value, when, when=called, when=gradient, when=omitted, when=passed, when=positional, when=used]
  '[tool.tracker]': [rules, ignore.change, ignore.path, ignore.reason]
  environment: [CONDA_PREFIX, GH_TOKEN, GITHUB_TOKEN, PIP_CONFIG_FILE, PIP_INDEX_URL, TRACKER_BASE_URL,
    TRACKER_DATA_DIR, TRACKER_DEBUG, TRACKER_GITHUB_API, TRACKER_INDEX_URL, TRACKER_OFFLINE,
    TRACKER_OSV_API, TRACKER_SOURCES, TRACKER_TIMEOUT, UV_DEFAULT_INDEX, UV_INDEX_URL, VIRTUAL_ENV]
python:
  AdvisoryStatus: [id, package, aliases, severity, status, fixed_in, summary, url]
  Blocker: [package, kind, message, path, line]
  Change: [id, package, version, kind, effect, declared, title, body, area, url, symbols, parameters,
    refs, evidence, confidence, reason, aspect, triggers, old_default, new_default, replacements,
    removal_version, wrong_results, advice, measurements, since, restored_in, private, undocumented,
    group, notable, urgency()]
  ChangeList: [changes, missing, possibly_cut, baseline]
  Finding: [path, line, confidence, change, reason, symbol, cell, advice, ignored_because, place]
  Folded: [change, places]
  Measurement: [snippet, old, new]
  Place: [path, line]
  Report: [verdict, upgrades, findings, advisories, blockers, unchecked, ignored, hidden, folded,
    warnings, files, baseline, incomplete, exit_status(), by_change()]
  Report.exit_status(): [fail_on=, fail_on at 1, fail_on is optional]
  Tracker: [__init__(), sync(), publish(), classify(), changes(), check()]
  Tracker.__init__(): [sources=, sources is optional, data_dir=, data_dir is optional, offline=,
    offline is optional]
  Tracker.changes(): [package=, package at 1, after=, after at 2, after is optional, upto=,
    upto at 3, upto is optional]
  Tracker.check(): [path=, path at 1, from_=, from_ is optional, to=, to is optional, python=,
    python is optional, cuda=, cuda is optional, env=, env is optional, deps=, deps is optional,
    rules=, rules is optional, everything=, everything is optional]
  Tracker.classify(): [text=, text at 1, package=, package at 2, package is optional, version=,
    version at 3, version is optional]
  Tracker.sync(): ['*packages']
  Trigger: [symbol, when, parameter, value, position, exact, unless_within, unless_passed]
  Unchecked: [kind, message, package, versions, path, incomplete]
  Upgrade: [package, from_, to, pins, assumed, reachable, without_serious_advisories, unmatched,
    unmatchable, notices]
  tracker: [Change, ChangeList, Finding, Report, Tracker, TrackerError]
