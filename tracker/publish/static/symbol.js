"use strict";
// The life of one name or parameter. It is made from the package's changes, so the site needs no file for each.

const heading = document.querySelector("h1");
const EVENTS = { removed: ["Removed", "error"], deprecated: ["Deprecated", "deprecation"] };
let turn = 0;

async function render() {
  const mine = ++turn;
  const asked = new URLSearchParams(location.search);
  const typed = (asked.get("name") ?? "").trim();
  const option = packageOption(asked.get("package") ?? typed.split(".")[0]);
  fields.package.value = option?.value ?? fields.package.options[0].value;
  fields.name.value = typed;
  results.replaceChildren();
  heading.replaceChildren(typed ? element("code", "", typed) : "History of a name");
  retitle(typed || "History of a name");
  if (!typed) return summary.replaceChildren();
  if (!option) return summary.replaceChildren(notice("Choose its package below."));
  const data = await load(`${option.value}/changes`);
  if (mine !== turn) return;
  if (!data) return summary.replaceChildren(notice(`The data of ${option.value} did not load. `, button("Try again", render)));
  show(option.value, data, bareName(typed, data.aliases));
}

function show(name, data, symbol) {
  const about = data.changes.filter((change) => naming(change, symbol) >= SURE);
  const ids = new Set(about.map((change) => change.id));
  const steps = about.filter((change) => !ids.has(change.partOf)).sort((a, b) => a.at - b.at);
  const endings = steps.filter((change) => fate(change, symbol));
  const lead = steps.length ? life(data, endings, symbol) : `We know of no change to it in ${name}.`;
  summary.replaceChildren(element("p", "lead", lead));
  const remedy = endings.findLast((change) => change.remedy)?.remedy;
  if (remedy) summary.append(element("p", "remedy", element("strong", "", "What to do: "), ...inline(remedy)));
  const rows = steps.flatMap((change) => [[change.at, step(name, data, change, symbol)], ...comeback(name, data, change)]);
  results.append(element("ol", "plain", ...rows.sort((a, b) => a[0] - b[0]).map(([, row]) => row)));
  if (data.missing.length) {
    results.append(element("p", "trouble", `We have no notes for ${plural(data.missing.length, "release")} of ${name}, so there may be more.`));
  }
}

// "removed" or "deprecated", where that happened to the symbol itself or to what holds it, and not to a parameter.
function fate(change, symbol) {
  if (!change.fate) return undefined;
  const withParameters = (owner) => change.parameters?.map((parameter) => `${owner}.${parameter}`) ?? [owner];
  const names = change.fate[1] ?? change.symbols.flatMap(withParameters);
  return naming({ symbols: names, gone: true }, symbol) >= SURE ? change.fate[0] : undefined;
}

function life(data, endings, symbol) {
  const clauses = new Set();
  for (const change of endings) {
    const event = fate(change, symbol);
    const promise = event === "deprecated" && change.due ? `, with its removal promised for ${change.due}` : "";
    const end = change.back ? `, and ${event === "removed" ? "back" : "no longer"} in ${change.back}` : "";
    clauses.add(`${event} in ${data.versions[change.at]}${promise}${end}`);
  }
  return clauses.size ? `${capital([...clauses].join("; "))}.` : "It has changed. We know of no deprecation or removal.";
}

function step(name, data, change, symbol) {
  const [label, group] = EVENTS[fate(change, symbol)] ?? [data.groups[change.group][1], change.group];
  const words = [link(address(name, data, change), "", ...inline(change.title)), byline(data.versions[change.at], data, change)];
  return tagged(group, label, ...words);
}

function comeback(name, data, change) {
  if (!change.back) return [];
  const at = data.versions.indexOf(change.back);
  const words = link(releaseAddress(name, data, change.back), "", `${change.back} undoes the change of ${data.versions[change.at]}`);
  return [[at < 0 ? Infinity : at, tagged("wrong-results", change.gone ? "Back" : "Undone", words)]];
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  navigate(`?${new URLSearchParams(new FormData(form))}`, false);
  render().then(() => focusOn(heading));
});
follow(render);
