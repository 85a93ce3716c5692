"use strict";
// The address is the only state: each choice changes it, and the view is made from it alone.

const lead = document.getElementById("brief");
const FOLDED_ABOVE = 10;
// In an address, an unescaped plus reads as a space.
const VERSION = new RegExp(
  String.raw`^(?:[\w.-]*==)?v?(?<release>\d+(?:\.\d+)*)` +
    String.raw`(?:[._-]?(?<phase>alpha|a|beta|b|rc|c|preview|pre)[._-]?(?<pre>\d*))?` +
    String.raw`(?:[._-]?post[._-]?(?<post>\d*))?(?:[._-]?dev[._-]?(?<dev>\d*))?(?:[+ ].*)?$`,
);
let turn = 0;

async function render() {
  const mine = ++turn;
  const asked = new URLSearchParams(location.search);
  const option = asked.get("package") ? packageOption(asked.get("package")) : fields.package.options[0];
  const effect = (asked.get("effect") ?? "").toLowerCase();
  fields.package.value = option?.value ?? "";
  fields.effect.value = effect;
  if (fields.effect.selectedIndex < 0) fields.effect.value = "";
  if (fields.symbol.value !== (asked.get("symbol") ?? "")) fields.symbol.value = asked.get("symbol") ?? "";
  if (!option) return clear(notice(`We do not know the package ${asked.get("package") ?? ""}. Choose one above.`));
  const name = option.value;
  if (!arrived.has(`${name}/changes`)) clear(element("p", "quiet", `Loading ${name}…`));
  const data = arrived.get(`${name}/changes`) ?? (await load(`${name}/changes`));
  if (mine !== turn) return;
  if (!data) return clear(notice(`The data of ${name} did not load. `, button("Try again", render)));
  const notices = fields.effect.value === effect ? [] : [`We do not know the effect ${effect}, so all are shown.`];
  if (option.dataset.trouble) notices.push(`Some sources of ${name} are out. ${capital(option.dataset.trouble)}.`);
  if (!data.versions.length) return clear(...[`No release of ${name} is known.`, ...notices].map((text) => notice(text)));
  show(name, data, asked, notices);
}

function capital(text) {
  return text[0].toUpperCase() + text.slice(1);
}

function clear(...children) {
  for (const part of [fields.from, fields.to, lead, results]) part.replaceChildren();
  summary.replaceChildren(...children);
}

// `versions.sort_key` for what a reader types, such as `v2.13`, `torch==2.13.0` or `2.13.0+cu121`.
// The keys of known versions come with the data.
function sortKey(text) {
  const found = VERSION.exec(text.trim().toLowerCase());
  if (!found) return undefined;
  const { release, phase, pre, post, dev } = found.groups;
  const pad = (number, width) => String(Number(number)).padStart(width, "0");
  const numbers = release.split(".");
  while (numbers.length < 4) numbers.push(0);
  let stage = "z0000";
  if (phase) stage = phase[0].replace(/[cp]/, "r") + pad(pre, 4);
  else if (dev !== undefined && post === undefined) stage = "_0000";
  const postKey = pad(post === undefined ? 0 : Number(post) + 1, 4);
  const devKey = dev === undefined ? "z" : pad(dev, 8);
  return `00.${numbers.map((number) => pad(number, 8)).join(".")}-${stage}-${postKey}-${devKey}`;
}

// Where a version stands among the known ones. One that we do not know stands between two.
function locate(wanted, { versions, keys }) {
  const key = sortKey(wanted);
  const version = versions.includes(wanted) ? wanted : versions.find((known) => keys[known] === key);
  if (version) return { at: versions.indexOf(version), version, key: keys[version], known: true };
  const at = key ? versions.findLastIndex((known) => keys[known] < key) + 0.5 : NaN;
  return { at, version: wanted, key, known: false };
}

// Without a choice, the range is the latest line, since its last patch release alone says little.
function ends(asked, data) {
  const to = locate(asked.get("to") || data.latest || data.versions.at(-1), data);
  const line = (version) => version.split(".", 2).join(".");
  const before = data.versions.findLast((version, at) => at < to.at && line(version) !== line(to.version));
  return [locate(asked.get("from") || before || data.versions[0], data), to];
}

function offer(field, end, data) {
  const options = data.versions.map((version) => new Option(version)).reverse();
  if (!end.known) options.unshift(new Option(`${end.version} (unknown)`, end.version));
  field.replaceChildren(...options);
  field.value = end.version;
}

// As `tracker changes` counts: without what the range undoes again, and each change of many names once.
function between(data, from, to) {
  const spans = (pairs) => pairs.some(([went, back]) => from < went && back <= to);
  const lasting = data.changes.filter((change) => from < change.at && change.at <= to && !change.undone?.every(spans));
  const ids = new Set(lasting.map((change) => change.id));
  return lasting.filter((change) => !ids.has(change.partOf));
}

function caveats(data, from, to) {
  const inside = (versions) => versions.filter((version) => from.at < data.versions.indexOf(version) && data.versions.indexOf(version) <= to.at);
  const gaps = data.gaps.filter((version) => from.key < data.keys[version] && data.keys[version] <= to.key);
  const missing = inside(data.missing);
  const cut = inside(data.cut);
  const texts = [];
  if (gaps.length) {
    texts.push(`We do not know every release between ${from.version} and ${to.version}. ` +
      `The numbers suggest ${listed(gaps)}, of which we have no record.`);
  }
  if (missing.length) texts.push(`Incomplete: we hold no notes for ${listed(missing, 12)}.`);
  if (cut.length) texts.push(`The notes of ${listed(cut)} may be cut short.`);
  return texts;
}

function show(name, data, asked, notices) {
  const [from, to] = ends(asked, data);
  offer(fields.from, from, data);
  offer(fields.to, to, data);
  document.title = `${name} ${from.version} → ${to.version} · ${document.title.replace(/^.*? · /, "")}`;
  lead.replaceChildren();
  results.replaceChildren();
  const unknown = [from, to].filter((end) => !end.known);
  notices.unshift(...unknown.map((end) => `We do not know ${name} ${end.version}.`));
  if (!(from.at < to.at)) {
    notices.push(from.at >= to.at ? "Choose a newer version under “To”." : "Choose a version above.");
    return summary.replaceChildren(...notices.map((text) => notice(text)));
  }
  const lacks = caveats(data, from, to);
  const everything = between(data, from.at, to.at);
  const wanted = bareName(fields.symbol.value, data.aliases).toLowerCase() || fields.symbol.value.trim();
  const ofEffect = everything.filter((change) => [change.group, ""].includes(fields.effect.value));
  const closeness = new Map(ofEffect.map((change) => [change, wanted ? match(change, wanted) : 1]));
  const chosen = ofEffect.filter((change) => closeness.get(change));
  summary.replaceChildren(
    ...[...notices, ...lacks].map((text) => notice(text)),
    counts(data, chosen, everything.length, lacks.length + unknown.length > 0),
  );
  const row = (change, tagged) => item(name, data, change, change.title, tagged, concerning(change, [wanted]));
  const exact = chosen.filter((change) => closeness.get(change) > 1).sort((a, b) => closeness.get(b) - closeness.get(a));
  if (exact.length) {
    results.append(element("h2", "", `Exact matches (${exact.length})`), list(exact, (change) => row(change, true)));
  }
  if (!wanted && !fields.effect.value) showBrief(name, data, chosen);
  for (const [group, [heading]] of Object.entries(data.groups)) {
    const members = chosen.filter((change) => change.group === group && closeness.get(change) === 1);
    if (members.length) results.append(section(group, heading, members, row));
  }
}

// 4 for the name itself, 3 for its end or a parameter, 2 for a module around it that went, 1 for a part of a word.
function match(change, wanted) {
  change.names ??= (change.symbols ?? []).map((symbol) => symbol.toLowerCase());
  const parameters = (change.parameters ?? []).map((name) => name.toLowerCase());
  if (change.names.includes(wanted)) return 4;
  if (parameters.includes(wanted) || change.names.some((symbol) => symbol.endsWith(`.${wanted}`))) return 3;
  if (change.gone && change.names.some((symbol) => symbol.includes(".") && wanted.startsWith(`${symbol}.`))) return 2;
  const title = change.title.replace(/`/g, "").toLowerCase();
  return Number([title, ...change.names, ...parameters].some((text) => text.includes(wanted)));
}

function counts(data, chosen, total, incomplete) {
  const made = element("p", "counts");
  for (const [group, [, , ...nouns]] of Object.entries(data.groups)) {
    const count = chosen.filter((change) => change.group === group).length;
    const jump = () => (results.querySelector(`section.${group}`) ?? results).scrollIntoView();
    if (count) made.append(Object.assign(button(plural(count, ...nouns), jump), { className: `tag ${group}` }), " ");
  }
  if (!total) made.append(incomplete ? element("span", "unknown", "Unknown: we lack the data to tell.") : "We found no change to act on.");
  if (chosen.length < total) {
    const hidden = `The filter hides ${plural(total - chosen.length, "change")}. `;
    const reset = () => ((fields.effect.value = fields.symbol.value = ""), choose(fields.effect), fields.symbol.focus());
    made.append(chosen.length ? hidden : `No change matches. ${hidden}`, button("Show all", reset));
  }
  return made;
}

// Out of each release's own brief, and by its rule: one of each kind, and each further one counts for less.
function shortList(data, changes) {
  const left = changes.filter((change) => change.leads);
  const chosen = [];
  while (left.length && chosen.length < data.brief.most) {
    const worth = left.map((change) => {
      const earlier = chosen.filter((other) => other.group === change.group).length;
      return earlier ? change.weight * data.brief.again ** earlier : change.weight + 1000;
    });
    chosen.push(...left.splice(worth.indexOf(Math.max(...worth)), 1));
  }
  return changes.filter((change) => chosen.includes(change));
}

function showBrief(name, data, changes) {
  const chosen = shortList(data, changes);
  if (!chosen.length || changes.length <= chosen.length) return;
  const line = (change) => item(name, data, change, change.leads === true ? change.title : change.leads, true);
  lead.append(element("h2", "", "What matters most"), list(chosen, line));
}

function item(name, data, change, title, tagged, remark = "") {
  const words = [link(address(name, data, change), "", ...inline(title)), remark, byline(data.versions[change.at], data, change)];
  if (!tagged) return element("li", "", ...words);
  return element("li", "tagged", element("span", `tag ${change.group}`, data.groups[change.group][1]), element("span", "", ...words));
}

function list(changes, row) {
  return element("ul", "plain", ...changes.map((change) => row(change)));
}

function section(group, heading, changes, row) {
  const unnoted = changes.filter((change) => !change.told);
  const made = element("section", group, element("h2", "", `${heading} (${changes.length})`));
  made.append(list(changes.filter((change) => change.told), row));
  if (!unnoted.length) return made;
  const more = element("details", "", element("summary", "", `${unnoted.length} found by comparison`));
  // A major release has thousands, so they are made when they are asked for. Back finds them as they were left.
  const fill = () => more.open && !more.querySelector("ul") && more.append(list(unnoted, row));
  more.open = history.state?.[group] ?? (unnoted.length <= FOLDED_ABOVE || unnoted.length === changes.length);
  more.addEventListener("toggle", () => {
    fill();
    if (more.isConnected) history.replaceState({ ...history.state, [group]: more.open }, "");
  });
  fill();
  made.append(more);
  return made;
}

function choose(field) {
  const asked = new URLSearchParams(location.search);
  const values = ["package", "from", "to", "effect", "symbol"].map((name) => {
    if (name !== "from" && name !== "to") return [name, fields[name].value];
    // While a package loads, its versions are only in the address.
    return [name, field === fields.package ? "" : fields[name].value || asked.get(name)];
  });
  navigate(`?${new URLSearchParams(values.filter(([, value]) => value))}`, field === fields.symbol);
  render();
}

form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", (event) => choose(event.target));
follow(render);
