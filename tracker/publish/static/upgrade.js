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
  retitle(option?.value ?? "Plan an upgrade");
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
  if (option.dataset.trouble) notices.push(`We could not fetch everything about ${name}, so changes and newer releases may be missing. ${capital(option.dataset.trouble)}.`);
  if (!data.versions.length) return clear(...[`No release of ${name} is known.`, ...notices].map((text) => notice(text)));
  show(name, data, asked, notices);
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
  if (missing.length) texts.push(`Incomplete: we have no notes for ${listed(missing, 12)}.`);
  if (cut.length) texts.push(`The notes of ${listed(cut)} may be cut short.`);
  return texts;
}

function show(name, data, asked, notices) {
  const [from, to] = ends(asked, data);
  offer(fields.from, from, data);
  offer(fields.to, to, data);
  const subject = `${name} ${from.version} → ${to.version}`;
  retitle(subject);
  // An address that is shared has to show the same range after the next release.
  for (const [key, value] of Object.entries({ package: name, from: from.version, to: to.version })) {
    if (!asked.get(key)) asked.set(key, value);
  }
  history.replaceState(history.state, "", `?${asked}${location.hash}`);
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
  const wanted = bareName(fields.symbol.value, data.aliases) || fields.symbol.value.trim();
  const effect = fields.effect.value;
  const ofEffect = everything.filter((change) => [change.group, ""].includes(effect));
  const closeness = new Map(ofEffect.map((change) => [change, wanted ? match(change, wanted) : 1]));
  const chosen = ofEffect.filter((change) => closeness.get(change));
  const isWanted = (advisory) => !wanted || match({ title: `${advisory.id} ${advisory.summary}` }, wanted);
  const fixed = ["security", ""].includes(effect) ? fixedBetween(data, from, to).filter(isWanted) : [];
  const needs = ["platform", ""].includes(effect) && !wanted ? requirements(data, from, to) : [];
  summary.replaceChildren(
    ...[...notices, ...lacks].map((text) => notice(text)),
    counts(data, chosen, fixed, everything.length, lacks.length + unknown.length > 0),
  );
  const row = (change, isTagged) => item(name, data, change, change.title, isTagged, concerning(change, [wanted]));
  const exact = chosen.filter((change) => closeness.get(change) > 1).sort((a, b) => closeness.get(b) - closeness.get(a));
  if (exact.length) {
    const life = element("p", "", historyLink(name, wanted, "The whole history of ", element("code", "", wanted)));
    results.append(element("h2", "", `Exact matches (${exact.length})`), list(exact, (change) => row(change, true)), life);
  }
  if (!wanted && !effect) {
    const lines = shortList(data, chosen);
    showBrief(name, data, lines, chosen.length, () => asMarkdown(subject, data, lines, needs, fixed, lacks));
  }
  if (needs.length) results.append(requirementsSection(needs));
  for (const [group, [heading]] of Object.entries(data.groups)) {
    const members = chosen.filter((change) => change.group === group && closeness.get(change) === 1);
    if (members.length) results.append(section(group, heading, members, row));
  }
  if (fixed.length) results.append(advisoriesSection(fixed));
  const doubts = data.versions.reduce((sum, version, at) => sum + (from.at < at && at <= to.at && (data.doubts[version] ?? 0)), 0);
  if (doubts) {
    const left = `Left out: ${plural(doubts, "possible change")} of low confidence. `;
    results.append(element("p", "quiet doubts", left, "Each release's page lists them under “Everything else”."));
  }
}

// Above 1 where the change is about that name, and the higher the surer. 1 where it only has the words.
function match(change, wanted) {
  change.lower ??= { ...change, symbols: change.symbols?.map((symbol) => symbol.toLowerCase()) };
  const score = Math.max(naming(change, wanted), naming(change.lower, wanted.toLowerCase()));
  if (score >= SURE) return 1 + score + Boolean(change.lower.symbols?.includes(wanted.toLowerCase()));
  const texts = [change.title.replaceAll("`", ""), ...(change.symbols ?? []), ...(change.parameters ?? [])];
  const words = stemmed(wanted).trim();
  return Number(texts.some((text) => text.toLowerCase().includes(wanted.toLowerCase())) || (Boolean(words) && wordsOf(change).includes(` ${words} `)));
}

function counts(data, chosen, fixed, total, incomplete) {
  const made = element("p", "counts");
  for (const [group, [, , ...nouns]] of Object.entries(data.groups)) {
    const count = chosen.filter((change) => change.group === group).length;
    if (count) made.append(chip(plural(count, ...nouns), group, group), " ");
  }
  if (fixed.length) made.append(chip(`${plural(fixed.length, "advisory", "advisories")} fixed`, "security", "advisories"), " ");
  if (!total) made.append(incomplete ? element("span", "unknown", "Unknown: we lack the data to tell.") : "We found no change to act on.");
  if (chosen.length < total) {
    const hidden = `The filter hides ${plural(total - chosen.length, "change")}. `;
    const reset = () => ((fields.effect.value = fields.symbol.value = ""), choose(fields.effect), fields.symbol.focus());
    made.append(chosen.length || fixed.length ? hidden : `No change matches. ${hidden}`, button("Show all", reset));
  }
  return made;
}

function chip(text, group, target) {
  const jump = () => focusOn(results.querySelector(`section.${target} h2`) ?? results);
  return Object.assign(button(text, jump), { className: `tag ${group}` });
}

function showBrief(name, data, lines, total, markdown) {
  if (!lines.length) return;
  const copy = button("Copy as Markdown", async () => {
    try {
      await navigator.clipboard.writeText(markdown());
      copy.textContent = "Copied";
    } catch {
      // Only a secure page has the clipboard.
      const box = Object.assign(element("textarea"), { value: markdown(), rows: 10, readOnly: true, ariaLabel: "Markdown" });
      copy.replaceWith(box);
      box.select();
    }
  });
  const row = (change) => item(name, data, change, change.line?.title ?? change.title, true);
  if (total > lines.length) lead.append(element("h2", "", "What matters most"), list(lines, row));
  lead.append(element("p", "", copy));
}

function item(name, data, change, title, isTagged, remark = "") {
  const words = [link(address(name, data, change), "", ...inline(title)), remark, byline(data.versions[change.at], data, change)];
  return isTagged ? tagged(change.group, data.groups[change.group][1], ...words) : element("li", "", ...words);
}

function requirementsSection(needs) {
  const rows = needs.map((text) => element("li", "", element("code", "", text)));
  const made = element("section", "requirements", element("h2", "", `Requirements (${needs.length})`));
  made.append(element("ul", "plain", ...rows.splice(0, MOST_REQUIREMENTS)));
  if (rows.length) made.append(element("details", "", element("summary", "", `${rows.length} more`), element("ul", "plain", ...rows)));
  return made;
}

function advisoriesSection(fixed) {
  const row = ({ id, severity, summary: words, url }) =>
    tagged("security", severity.replace("unknown", "unrated"), link(url, "", id), " ", ...inline(words));
  return element("section", "advisories", element("h2", "", `Advisories that it fixes (${fixed.length})`), list(fixed, row));
}

function list(changes, row) {
  return element("ul", "plain", ...changes.map((change) => row(change)));
}

function section(group, heading, changes, row) {
  const unnoted = changes.filter((change) => !change.told);
  const made = element("section", group, element("h2", "", `${heading} (${changes.length})`));
  made.append(list(changes.filter((change) => change.told), row));
  if (!unnoted.length) return made;
  const more = element("details", "", element("summary", "", `${unnoted.length} found by comparing the versions`));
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
