"use strict";

const form = document.getElementById("choices");
const fields = form.elements;
const summary = document.getElementById("summary");
const results = document.getElementById("results");
const loaded = new Map();
// What the address asked for, until the package's data has arrived.
let asked = new URLSearchParams(location.search);
let unknown = [];

function element(tag, className, text) {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

// Each package's changes.js calls this.
function trackerLoaded(name, data) {
  loaded.set(name, data);
  if (name === fields.package.value) showPackage();
}

function loadPackage() {
  const name = fields.package.value;
  if (loaded.has(name)) return showPackage();
  const script = Object.assign(document.createElement("script"), { src: `packages/${name}/changes.js` });
  script.onerror = () => summary.replaceChildren(element("p", "notice", `The data of ${name} did not load.`));
  document.head.append(script);
}

function showPackage() {
  const { versions } = loaded.get(fields.package.value);
  for (const [name, back] of [["from", 2], ["to", 1]]) {
    fields[name].replaceChildren(...versions.map((version) => new Option(version)).reverse());
    const wanted = asked.get(name);
    const found = versions.find((version) => version === wanted || version === `${wanted}.0`);
    if (wanted && !found) unknown.push(wanted);
    fields[name].value = found || versions[Math.max(versions.length - back, 0)];
  }
  asked = new URLSearchParams();
  show();
}

function row(change, data) {
  const link = Object.assign(document.createElement("a"), { href: change.href });
  link.innerHTML = change.title; // Escaped when the site was written.
  const item = document.createElement("li");
  item.append(link, " ", element("span", "quiet", `${data.versions[change.at]} · ${change.evidence.join(" + ")}`));
  return item;
}

function list(changes, data) {
  const made = element("ul", "plain", "");
  for (const change of changes) made.append(row(change, data));
  return made;
}

function section(heading, group, changes, data) {
  const made = element("section", group, "");
  const unnoted = changes.filter((change) => !change.told);
  made.append(element("h2", "", `${heading} (${changes.length})`), list(changes.filter((change) => change.told), data));
  if (unnoted.length) {
    const more = Object.assign(document.createElement("details"), { open: unnoted.length <= 10 });
    more.append(element("summary", "", `${unnoted.length} found by comparison`), list(unnoted, data));
    made.append(more);
  }
  return made;
}

function show() {
  const data = loaded.get(fields.package.value);
  if (!data) return;
  const [from, to] = [fields.from, fields.to].map((field) => data.versions.indexOf(field.value));
  const symbol = fields.symbol.value.trim().toLowerCase();
  const chosen = data.changes.filter(
    (change) =>
      from < change.at && change.at <= to && (change.back === null || change.back > to) &&
      (!fields.effect.value || change.group === fields.effect.value) &&
      [change.title, ...change.symbols].some((text) => text.toLowerCase().includes(symbol)),
  );
  const missing = data.missing.filter((at) => from < at && at <= to).map((at) => data.versions[at]);
  const notices = unknown.map((name) => `We do not know ${name}, so something else is shown.`);
  if (from >= to) notices.push(from < 0 ? "No release of this package is known." : "Choose a newer version under “To”.");
  if (missing.length) notices.push(`Incomplete: we hold no notes for ${missing.join(", ")}.`);
  const counted = from < to ? [element("p", "", `Changes found: ${chosen.length}.`)] : [];
  summary.replaceChildren(...notices.map((text) => element("p", "notice", text)), ...counted);
  results.replaceChildren();
  for (const [group, heading] of Object.entries(data.groups)) {
    const members = chosen.filter((change) => change.group === group);
    if (members.length) results.append(section(heading, group, members, data));
  }
  unknown = [];
  history.replaceState(null, "", `?${new URLSearchParams([...new FormData(form)].filter(([, value]) => value))}`);
}

for (const name of ["package", "effect", "symbol"]) {
  const wanted = asked.get(name);
  const options = fields[name].options;
  if (wanted && (!options || [...options].some((option) => option.value === wanted))) fields[name].value = wanted;
  else if (wanted) unknown.push(wanted);
}
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", (event) => (event.target === fields.package ? loadPackage() : show()));
loadPackage();
