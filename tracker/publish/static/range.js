"use strict";
// What holds at the end of a range. `tracker changes` computes the same, and tests hold the two together.

const MOST_REQUIREMENTS = 6;

// As `tracker changes` counts: without what the range undoes or replaces, and each change of many names once.
function between(data, from, to) {
  const spans = (pairs) => pairs.some(([went, back]) => from < went && back <= to);
  const holds = (change) => !change.undone?.every(spans) && !(change.replaced <= to);
  const lasting = data.changes.filter((change) => from < change.at && change.at <= to && holds(change));
  const ids = new Set(lasting.map((change) => change.id));
  return lasting.filter((change) => !ids.has(change.partOf));
}

// As `brief/ranges.py` chooses: each earlier line of its kind, or on its subject, lowers a line's worth.
function shortList(data, changes) {
  const lines = changes.filter((change) => change.line);
  if (!lines.length) return changes.slice(0, data.brief.most);
  const left = lines.sort((a, b) => b.line.worth - a.line.worth || (a.id < b.id ? -1 : 1)).slice(0, 20 * data.brief.most);
  const chosen = [];
  while (left.length && chosen.length < data.brief.most) {
    const worth = left.map(({ group, line }) => {
      const ofKind = chosen.filter((other) => other.group === group).length;
      const onSubject = chosen.filter((other) => other.line.on === line.on).length;
      return line.worth * data.brief.kind ** ofKind * data.brief.subject ** onSubject;
    });
    chosen.push(...left.splice(worth.indexOf(Math.max(...worth)), 1));
  }
  return chosen;
}

function fixedBetween(data, from, to) {
  return data.advisories.filter(({ affects }) => affects[from.at] === "1" && affects[to.at] === "0");
}

// As `evidence/requirements.py` orders and words them.
function requirements(data, from, to) {
  const [[oldPython, oldPlace], [python, place]] = [from, to].map((end) => data.requirements.of[end.version] ?? []);
  const [before, after] = [data.requirements.lists[oldPlace], data.requirements.lists[place]];
  const names = before && after ? Object.keys({ ...before, ...after }).filter((name) => before[name] !== after[name]).sort() : [];
  const rank = (name) => 2 * ![...fields.package.options].some((option) => option.value === name) + (name in after);
  const words = (name, old, now) => {
    if (now === undefined) return `no longer ${name}`;
    return `${name}${now} (${old === undefined ? "new" : `was ${old || "any version"}`})`;
  };
  const found = names.sort((a, b) => rank(a) - rank(b)).map((name) => words(name, before[name], after[name]));
  return oldPython && python && oldPython !== python ? [words("Python", oldPython, python), ...found] : found;
}

// Upstream text stays text: no markup, and no mention of a user or of an issue.
function escaped(title) {
  const inert = (text) => text.replace(/[\\`*_[\]<>|~&]/g, "\\$&").replace(/([@#])(?=\w)/g, "$1\u200b");
  return inline(title).map((part) => (typeof part === "string" ? inert(part) : `\`${part.textContent.replaceAll("`", "'")}\``)).join("");
}

function asMarkdown(subject, data, lines, needs, fixed, caveats) {
  const rows = lines.map((change) => {
    const title = escaped(change.line?.title ?? change.title);
    return `- **${data.groups[change.group][1]}** (${data.versions[change.at]}): ${title}`;
  });
  if (needs.length) rows.push(`- **Requirements:** ${listed(needs.map((text) => `\`${text}\``), MOST_REQUIREMENTS)}`);
  if (fixed.length) rows.push(`- **Security:** fixes ${plural(fixed.length, "advisory", "advisories")}`);
  return [`### ${subject}`, "", ...rows, ...caveats.flatMap((text) => ["", text])].join("\n");
}
