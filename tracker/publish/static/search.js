"use strict";
// The query stands after the # of the address, so that a pasted traceback is never sent to the site's host.

const PAGE = 20;
const PAUSE_MS = 250;
const entriesOf = new Map();
let turn = 0;
let pause;

// Each kind of data file, as a list of what can be found.
const READERS = {
  changes: (name, data) =>
    data.changes.filter((change) => !change.partOf).map((change) => ({
      ...change,
      package: name,
      aliases: data.aliases,
      label: data.groups[change.group][1],
      href: address(name, data, change),
      byline: () => byline(`${name} ${data.versions[change.at]}`, data, change),
    })),
  entries: (name, releases) =>
    releases.flatMap(([version, page, url, entries]) =>
      entries.map(([id, kind, title]) => ({
        title,
        package: name,
        label: kind === "breaking" || kind === "deprecation" ? `Perhaps ${kind}` : kind[0].toUpperCase() + kind.slice(1),
        href: `packages/${name}/${page}.html#${id.startsWith("-") ? `${name}-${version}${id}` : id}`,
        byline: () => sourced(`${name} ${version}`, "Upstream notes", url),
      })),
    ),
  advisories: (_, advisories) =>
    advisories.map(([name, id, aliases, severity, title, url]) => ({
      title: `${id}: ${title}`,
      text: aliases.join(" "),
      package: name,
      group: "security",
      label: "Advisory",
      href: `packages/${name}/index.html#${id}`,
      byline: () => sourced(`${name} · severity ${severity}`, "OSV", url),
    })),
};

function sourced(where, label, url) {
  return element("span", "quiet below", where, ...(url ? [" · ", link(url, "origin", label)] : []));
}

async function entries(path) {
  const data = await load(path);
  const [kind, name] = path.split("/").reverse();
  if (data && !entriesOf.has(path)) entriesOf.set(path, READERS[kind](name, data));
  return entriesOf.get(path);
}

async function render() {
  const mine = ++turn;
  const asked = new URLSearchParams(location.hash.includes("=") ? location.hash.slice(1) : location.search);
  const text = asked.get("q") ?? "";
  const only = asked.get("package") ? packageOption(asked.get("package")) : null;
  if (fields.q.value !== text) fields.q.value = text;
  fields.package.value = only?.value ?? "";
  fields.all.checked = asked.has("all");
  results.replaceChildren();
  retitle(text.trim() ? `${text.trim().split("\n").at(-1).slice(0, 60)} · Search` : "Search");
  if (!text.trim()) return summary.replaceChildren();
  const options = only ? [only] : [...fields.package.options].slice(1);
  const kinds = fields.all.checked ? ["changes", "entries"] : ["changes"];
  const paths = ["advisories", ...options.flatMap((option) => kinds.map((kind) => `${option.value}/${kind}`))];
  summary.replaceChildren(element("p", "quiet", "Searching…"));
  const loaded = await Promise.all(paths.map(entries));
  if (mine !== turn) return;
  const query = readQuery(text);
  const found = rank(loaded.flatMap((list) => list ?? []).filter((entry) => !only || entry.package === only.value), query);
  const failed = [...new Set(paths.filter((_, n) => !loaded[n]).map((path) => path.split("/")[0]))];
  const unread = options.filter((option) => "unread" in option.dataset).map((option) => option.value);
  summary.replaceChildren(verdict(found), ...shortcuts(text, found, query));
  const missed = found.length && unexplained(found, query);
  if (missed) summary.prepend(notice("No public change that we know of names ", element("code", "", missed), ". These only share words with the error."));
  if (asked.get("package") && !only) summary.prepend(notice(`We do not know the package ${asked.get("package")}, so all are searched.`));
  if (failed.length) summary.prepend(notice(`Incomplete: the data of ${listed(failed)} did not load. `, button("Try again", render)));
  if (unread.length) summary.append(element("p", "trouble", `The notes of ${listed(unread, 20)} are missing or out of date.`));
  results.append(element("ul", "plain"));
  extend(found, query.names.map(([name]) => name), history.state?.shown ?? PAGE);
}

// The page of the release that the text names, or those of the names that it asks about.
function shortcuts(text, found, query) {
  const [, word, number] = /^([\w.-]+?)(?:==| +)v?(\d[\w.]*)$/.exec(text.trim()) ?? [];
  const name = word && packageOption(word)?.value;
  const data = arrived.get(`${name}/changes`);
  const version = data?.versions.find((known) => [number, `${number}.0`, `${number}.0.0`].includes(known));
  if (version && !data.unlisted.includes(version)) {
    return [element("p", "remedy", link(releaseAddress(name, data, version), "", `The release ${name} ${version}`))];
  }
  const links = query.names.flatMap(([typed]) => {
    const entry = found.slice(0, PAGE).find((change) => change.aliases && naming(change, bareName(typed, change.aliases)) >= SURE);
    return entry ? [historyLink(entry.package, bareName(typed, entry.aliases), "The history of ", element("code", "", typed))] : [];
  });
  return links.slice(0, 1).map((made) => element("p", "remedy", made));
}

function verdict(found) {
  const made = element("p", "", found.length ? `${plural(found.length, "match", "matches")}, the best first. ` : "Nothing that we know of matches. ");
  if (!fields.all.checked && found.length < PAGE) made.append(button("Also search fixes and features", () => fields.all.click()));
  return made;
}

function extend(found, names, shown) {
  const list = results.querySelector("ul");
  const rows = found.slice(list.children.length, shown).map((entry) => {
    const remark = concerning(entry, names.map((name) => bareName(name, entry.aliases ?? {})));
    return tagged(entry.group ?? "", entry.label, link(entry.href, "", ...inline(entry.title)), remark, entry.byline());
  });
  list.append(...rows);
  results.querySelector(":scope > button")?.remove();
  const more = () => {
    history.replaceState({ shown: shown + PAGE }, "");
    extend(found, names, shown + PAGE);
    list.children[shown].querySelector("a").focus();
  };
  if (found.length > shown) results.append(button("Show more", more));
}

function choose(typed) {
  clearTimeout(pause);
  const values = new URLSearchParams([...new FormData(form)].filter(([name, value]) => value || name === "q"));
  navigate(`${location.pathname}#${values}`, typed);
  render();
}

form.addEventListener("submit", (event) => (event.preventDefault(), choose(true), (typing = false)));
form.addEventListener("input", (event) => {
  clearTimeout(pause);
  if (event.target === fields.q) pause = setTimeout(choose, PAUSE_MS, true);
  else choose(false);
});
fields.q.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !event.shiftKey && !event.isComposing) event.preventDefault(), form.requestSubmit();
});
// The query stands where a link within the page would put its target, so such a link only moves the focus.
document.addEventListener("click", (event) => {
  const target = event.target.closest('a[href^="#"]')?.hash;
  if (target) event.preventDefault(), focusOn(document.querySelector(target));
});
// On a slow line, a reader may have typed before this script came.
if (fields.q.value.trim()) navigate(`${location.pathname}#${new URLSearchParams(new FormData(form))}`, true);
follow(render);
