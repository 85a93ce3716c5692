"use strict";
// What the pages with scripts share. Upstream text only ever enters a page as text nodes.

const form = document.getElementById("choices");
const fields = form.elements;
const summary = document.getElementById("summary");
const results = document.getElementById("results");
const SLOW_MS = 30000;
const arrived = new Map();
const requests = new Map();

// Each data file calls this.
function trackerLoaded(path, data) {
  arrived.set(path, data);
}

// A load that fails, or hangs, is forgotten, so that it can be tried again.
function load(path) {
  if (arrived.has(path)) return Promise.resolve(arrived.get(path));
  if (!requests.has(path)) {
    const script = Object.assign(document.createElement("script"), { src: `packages/${path}.js` });
    const ended = new Promise((end) => {
      script.onload = script.onerror = end;
      setTimeout(end, SLOW_MS);
    });
    requests.set(path, ended.then(() => (requests.delete(path), arrived.get(path))));
    document.head.append(script);
  }
  return requests.get(path);
}

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

function link(href, className, ...children) {
  return Object.assign(element("a", className, ...children), { href });
}

function button(text, act) {
  return Object.assign(element("button", "", text), { type: "button", onclick: act });
}

function notice(...children) {
  return element("p", "notice", ...children);
}

function inline(title) {
  const parts = title.split(/``(.+?)``|`([^`]+)`/);
  return parts.flatMap((part, n) => (part ? [n % 3 ? element("code", "", part) : part] : []));
}

function plural(count, noun, many = `${noun}s`) {
  return `${count.toLocaleString("en")} ${count === 1 ? noun : many}`;
}

function listed(names, most = 8) {
  if (names.length <= most + 1) return names.join(", ");
  return `${names.slice(0, most).join(", ")} and ${names.length - most} more`;
}

// The option for a package, however its name is spelled.
function packageOption(wanted) {
  const canonical = (name) => name.trim().toLowerCase().replace(/[-_.]+/g, "-");
  const options = [...fields.package.options].filter((option) => option.value);
  return (
    options.find((option) => canonical(option.value) === canonical(wanted)) ??
    options.find((option) => option.dataset.names.split(" ").map(canonical).includes(canonical(wanted)))
  );
}

function capital(text) {
  return text[0].toUpperCase() + text.slice(1);
}

function tagged(group, label, ...words) {
  return element("li", "tagged", element("span", `tag ${group}`, label), element("span", "", ...words));
}

const siteTitle = document.title.replace(/^.*? · /, "");
function retitle(text) {
  document.title = `${text} · ${siteTitle}`;
}

// Takes the keyboard and a screen reader along, which scrolling alone does not.
function focusOn(target) {
  target.tabIndex = -1;
  target.focus({ preventScroll: true });
  target.scrollIntoView();
}

function releaseAddress(name, data, version) {
  return `packages/${name}/${data.pages[version] ?? version}.html`;
}

// A part has no place of its own on a page, but its id leads to the change that tells it.
function address(name, data, change) {
  return `${releaseAddress(name, data, data.versions[change.at])}#${change.id}`;
}

function historyLink(name, symbol, ...children) {
  return link(`symbol.html?${new URLSearchParams({ package: name, name: symbol })}`, "", ...children);
}

// What tells a reader where and how sure: `where`, the evidence, and a link to the source.
function byline(where, data, change) {
  const [label, url] = data.origins[change.origin];
  const since = change.since ? ` or any since ${change.since}` : "";
  const evidence = change.evidence === "notes" ? "" : ` · ${change.evidence}`;
  const back = change.back ? ` · ${change.gone ? "back" : "undone"} in ${change.back}` : "";
  return element("span", "quiet below", `${where}${since}${back}${evidence} · `, link(url, "origin", label));
}

// One change may concern hundreds of names. This says why it was found, where its title does not.
function concerning(change, wanted) {
  const names = [...(change.symbols ?? []), ...(change.parameters ?? [])];
  const [exact] = wanted.flatMap((name) => names.filter((known) => `.${known}`.toLowerCase().endsWith(`.${name.toLowerCase()}`)));
  if (!exact || new RegExp(`\\b${exact.split(".").at(-1).replace(/\W/g, ".")}\\b`, "i").test(change.title)) return "";
  return element("span", "quiet below", "Concerns ", element("code", "", exact));
}

// A name as a user may write it: in backticks, with its brackets, or by a usual alias such as `jnp`.
function bareName(text, aliases) {
  const [first, ...rest] = text.replace(/`/g, "").trim().replace(/\(.*$/, "").replace(/[.=]$/, "").split(".");
  return [rest.length && Object.hasOwn(aliases, first) ? aliases[first] : first, ...rest].join(".");
}

// Typing makes one step in the history, not one for each letter.
let typing = false;
function navigate(url, typed) {
  if (new URL(url, location).href !== location.href) {
    history[typed && typing ? "replaceState" : "pushState"](null, "", url);
  }
  typing = typed;
}

function follow(render) {
  addEventListener("popstate", () => ((typing = false), render()));
  render();
}
