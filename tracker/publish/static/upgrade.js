"use strict";
// The address is the only state: each choice changes it, and the view is made from it alone.

const lead = document.getElementById("brief");
const FOLDED_ABOVE = 10;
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

function clear(...said) {
  for (const part of [fields.from, fields.to, lead, results]) part.replaceChildren();
  summary.replaceChildren(...said);
}

// The numbers of `v2.13`, `torch==2.13.0` or `2.13.0+cu121`, and what follows them, such as `rc1`.
function parse(text) {
  // In an address, an unescaped plus reads as a space.
  const found = /^(?:[\w.-]*==)?v?(\d+(?:\.\d+)*)([.-]?[a-z][\w.-]*)?(?:[+ ].*)?$/i.exec(text.trim());
  return found && { numbers: found[1].split(".").map(Number), rest: (found[2] ?? "").toLowerCase() };
}

function compare(one, other) {
  for (let n = 0; n < Math.max(one.numbers.length, other.numbers.length); n++) {
    const difference = (one.numbers[n] ?? 0) - (other.numbers[n] ?? 0);
    if (difference) return difference;
  }
  const phase = ({ rest }) => (rest ? (rest.includes("post") ? 1 : -1) : 0);
  return phase(one) - phase(other) || one.rest.localeCompare(other.rest, "en", { numeric: true });
}

// Where a version stands among the known ones. One that we do not know stands between two.
function locate(wanted, { versions }) {
  const parsed = parse(wanted);
  const order = (version) => (parsed && parse(version) ? compare(parse(version), parsed) : NaN);
  const at = versions.includes(wanted) ? versions.indexOf(wanted) : versions.findIndex((one) => order(one) === 0);
  if (at >= 0) return { at, version: versions[at], known: true };
  return { at: parsed ? versions.findLastIndex((one) => order(one) < 0) + 0.5 : NaN, version: wanted, known: false };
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
  const holding = data.changes.filter((one) => from < one.at && one.at <= to && !one.undone?.every(spans));
  const ids = new Set(holding.map((one) => one.id));
  return holding.filter((one) => !ids.has(one.partOf));
}

function caveats(data, from, to) {
  const inside = (versions) => versions.filter((one) => from.at < locate(one, data).at && locate(one, data).at <= to.at);
  const isAfter = (version, end) => parse(end.version) && compare(parse(version), parse(end.version)) > 0;
  const gaps = data.gaps.filter((version) => isAfter(version, from) && !isAfter(version, to));
  const [missing, cut] = [inside(data.missing), inside(data.cut)];
  return [
    gaps.length && `We do not know every release between ${from.version} and ${to.version}. ` +
      `The numbers suggest ${listed(gaps)}, of which we have no record.`,
    missing.length && `Incomplete: we hold no notes for ${listed(missing, 12)}.`,
    cut.length && `The notes of ${listed(cut)} may be cut short.`,
  ].filter(Boolean);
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
  const parameters = (change.parameters ?? []).map((one) => one.toLowerCase());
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
function showBrief(name, data, changes) {
  const left = changes.filter((change) => change.leads);
  const chosen = [];
  while (left.length && chosen.length < data.brief.most) {
    const worth = left.map((change) => {
      const told = chosen.filter((other) => other.group === change.group).length;
      return told ? change.weight * data.brief.again ** told : change.weight + 1000;
    });
    chosen.push(...left.splice(worth.indexOf(Math.max(...worth)), 1));
  }
  if (!chosen.length || changes.length <= chosen.length) return;
  const line = (change) => item(name, data, change, change.leads === true ? change.title : change.leads, true);
  lead.append(element("h2", "", "What matters most"), list(changes.filter((change) => chosen.includes(change)), line));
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
