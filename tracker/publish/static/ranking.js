"use strict";
// Matches changes with a name, and ranks them by how much they hold of some words, an error or a traceback.

const NAME = String.raw`["'‘\x60]?([\w.]*\w)["'’\x60]?`;
// How Python names what it could not find. Each gives the parts of a symbol.
const MISSING = [
  [`(?:module|type object) ${NAME} has no attribute ${NAME}`, (m) => `${m[1]}.${m[2]}`],
  [`${NAME} (?:object )?has no attribute ${NAME}`, (m) => `${m[1]}.${m[2]}`],
  [`cannot import name ${NAME} from ${NAME}`, (m) => `${m[2]}.${m[1]}`],
  [`No module named ${NAME}`, (m) => m[1]],
];
const ARGUMENT = new RegExp(String.raw`(?:unexpected keyword argument|required [\w-]+ arguments?:|multiple values for argument) ${NAME}`, "g");
const RAISED = /^\W*(?:\[\w+\]:\s*)?(?:[\w./-]+:\d+: )?[\w.]*(?:Error|Exception|Warning)\b:?/;
const FRAME = /File "[^"]*", line \d+|^\W*File \S+:\d+|^\W*Cell In ?\[|Traceback \(most recent|During handling of|direct cause of the/;
const PHRASES = /(?:type )?object has no attribute|module (?='\S+' has no)|has no attribute|cannot import name|No module named|got an unexpected keyword argument|takes \d+ positional arguments? but \d+ (?:was|were) given|Did you mean|unrecognized arguments|__init__|\(unknown location\)/g;
const PATHS = /https?:\/\/\S+|(?:[A-Za-z]:|~)?(?:[\\/][\w.@+-]+){2,}|0x[0-9a-f]+/g;
const COMMON = new Set("a an and are as at be but by for from has in is it not of on or self that the this to was with".split(" "));
const MOST_TERMS = 150;

// " weight only load ", so that a word or a phrase is found as a part of a string.
function stemmed(text) {
  const words = text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  return ` ${words.map((word) => (word.length > 4 ? word.replace(/(?:ing|ed|es|e|s)$/, "") : word)).join(" ")} `;
}

// The names and arguments that a line of an error says were not there.
function missedIn(line) {
  const names = MISSING.flatMap(([pattern, symbol]) => [...line.matchAll(new RegExp(pattern, "g"))].map(symbol));
  return [...names, ...[...line.matchAll(ARGUMENT)].map((found) => found[1])];
}

function readQuery(text) {
  const lines = text.split("\n").map((line) => line.slice(0, 2000)).filter((line) => line.trim()).slice(-400);
  const isTraceback = lines.some((line) => FRAME.test(line));
  const query = { terms: new Map(), names: new Map(), missed: [], isError: isTraceback };
  const add = (map, key, weight) => map.set(key, Math.max(weight, map.get(key) ?? 0));
  let inMessage = !isTraceback;
  for (const line of lines) {
    if (FRAME.test(line)) inMessage = false;
    if (RAISED.test(line)) inMessage = query.isError = true;
    // The code of the frames is a hint. The message is the evidence.
    const weight = inMessage ? 1 : 0.15;
    for (const name of inMessage ? missedIn(line) : []) {
      add(query.names, name, 4);
      query.missed.push(name);
      query.isError = true;
    }
    const message = line.replace(RAISED, "").replace(PATHS, " ").replace(PHRASES, " ");
    const words = FRAME.test(line) ? [] : (message.match(/[\p{L}\p{N}_]+(?:[.-][\p{L}\p{N}_]+)*/gu) ?? []);
    words.forEach((word, n) => {
      if (/[._]|[a-z][A-Z]/.test(word) || message.includes(`--${word}`) || words.length === 1) add(query.names, word, weight);
      if (!COMMON.has(word.toLowerCase())) add(query.terms, stemmed(word), weight);
      if (word.includes(".") && !/^v?\d/.test(word)) add(query.terms, stemmed(word.split(".").at(-1)), weight / 2);
      if (n && inMessage) add(query.terms, stemmed(`${words[n - 1]} ${word}`), weight / 2);
    });
  }
  const strongest = (map) => [...map].filter(([key]) => key.trim()).sort((a, b) => b[1] - a[1]).slice(0, MOST_TERMS);
  const packages = [...text.matchAll(/-packages[\\/](\w+)/g)].map((found) => found[1].replace(/_/g, "-").toLowerCase());
  return { ...query, terms: strongest(query.terms), names: strongest(query.names), packages: new Set(packages) };
}

// From this score on, a change is about a name, and not about a namesake.
const SURE = 0.7;

// 1 for the very name, or for a parameter with its owner. Less for a module or class around it that went,
// and least where only its last part agrees. A flag counts as a parameter.
function naming(entry, name) {
  const plain = (text) => text.replace(/^-+/, "").replaceAll("-", "_");
  const parts = plain(name).split(".");
  const [last, owner] = [parts.at(-1), parts.slice(0, -1).join(".")];
  const endsIn = (symbol, end) => `.${symbol}`.endsWith(`.${end}`);
  const takes = entry.parameters?.some((parameter) => plain(parameter) === last);
  let best = takes ? (owner ? 0.4 : 0.8) : 0;
  for (const symbol of entry.symbols ?? []) {
    if (endsIn(symbol, name) || (takes && endsIn(symbol, owner))) return 1;
    const holds = name.startsWith(`${symbol}.`) || (/^[A-Z]/.test(owner) && endsIn(symbol, owner));
    if (entry.gone && symbol.includes(".") && holds) best = Math.max(best, SURE);
    else if (endsIn(symbol, last)) best = Math.max(best, 0.4);
  }
  return best;
}

// The words of its title, and those of the rest.
function wordsOf(entry) {
  entry.head ??= stemmed(entry.title);
  entry.rest ??= stemmed([entry.text ?? "", ...(entry.parameters ?? []), ...(entry.symbols ?? []).slice(0, 20)].join(" "));
  return entry.head + entry.rest;
}

// What an error misses, if none of the ranked changes tells of it. Then they only share words with the error.
function unexplained(found, query) {
  const tells = (entry, name) => {
    const last = name.split(".").at(-1);
    const words = stemmed(/_|[a-z][A-Z]/.test(last) ? last : name);
    return naming(entry, name) >= SURE || entry.head.includes(words) || entry.rest.includes(words);
  };
  return query.missed.some((name) => found.some((entry) => tells(entry, name))) ? undefined : query.missed.at(-1);
}

// The best first. A rare word counts for more, and so does one in a title, and a change that must be acted on.
function rank(entries, query) {
  const scores = new Float64Array(entries.length);
  const credit = (weight, strength) => {
    const hits = [];
    entries.forEach((entry, n) => {
      const found = strength(entry);
      if (found) hits.push([n, found]);
    });
    const rarity = Math.log(1 + entries.length / (hits.length || 1));
    for (const [n, found] of hits) scores[n] += weight * found * rarity ** 2;
    return hits.length;
  };
  entries.forEach(wordsOf);
  for (const [term, weight] of query.terms) {
    const holding = (text) => (entry) => (entry.head.includes(text) ? 1 : entry.rest.includes(text) && 0.6);
    // A word that nothing holds may be only half typed.
    if (!credit(weight, holding(term)) && !query.isError) credit(weight, holding(term.trimEnd()));
  }
  for (const [name, weight] of query.names) {
    const spelled = new Map();
    const full = (entry) => spelled.get(entry.aliases) ?? spelled.set(entry.aliases, bareName(name, entry.aliases)).get(entry.aliases);
    credit(2 * weight, (entry) => (entry.symbols || entry.parameters) && naming(entry, full(entry)));
  }
  const prior = (entry) =>
    (1 + (entry.weight ?? 0) / 25) * (query.packages.has(entry.package) ? 1.2 : 1) *
    (query.isError && entry.group === "error" ? 1.3 : 1);
  const found = entries.flatMap((entry, n) => (scores[n] ? [[scores[n] * prior(entry), entry]] : []));
  found.sort((a, b) => b[0] - a[0]);
  return found.filter(([score]) => score >= found[0][0] / 5).map(([, entry]) => entry);
}
