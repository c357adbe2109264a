/** Content-Signal and Content-Usage: what a site says that its pages may be used for. */
import { headerLines, type ResponseHeaders } from "../core/http.ts";
import type { Signals } from "../core/records.ts";
import type { Groups, Statement } from "./groups.ts";
import { type PathRule, pathRule, PathRules } from "./path-rules.ts";

const FIELDS = ["content-signal", "content-usage"] as const;

const USAGE_KEYS: Record<string, string> = { search: "search", "train-ai": "ai-train", "ai-use": "ai-input" };
/** Answers, from the one that allows least. */
const STRICTEST_FIRST = ["no", "immediate", "reference", "full", "yes"] as const;

/** Both vocabularies in Content-Signal's words. Content-Usage is a structured field, so its case matters. */
function readSignals(field: string, list: string): Signals {
  const answers = field === "content-signal"
    ? list.toLowerCase().matchAll(/(?<![\w-])(search|ai-input|ai-train|use) ?= ?"?([a-z]+)\b/g)
    : list.matchAll(/(?<![\w-])(search|train-ai|ai-use)=(y|n)(?![\w-])/g);
  const signals: Signals = {};
  for (const [, key, word] of answers) {
    const answer = STRICTEST_FIRST.find((known) => known === word);
    if (field === "content-usage") addSignals(signals, { [USAGE_KEYS[key]]: word === "y" ? "yes" : "no" });
    else if (answer && (key === "use") !== (word === "yes" || word === "no")) addSignals(signals, { [key]: answer });
  }
  return signals;
}

/** Where two answers differ, the one that allows less wins. */
export function addSignals(signals: Signals, more: Signals): Signals {
  for (const [key, answer] of Object.entries(more)) {
    signals[key] = STRICTEST_FIRST.find((known) => known === answer || known === signals[key])!;
  }
  return signals;
}

function refusalsIn(signals: Signals): Signals {
  return Object.fromEntries(Object.entries(signals).filter(([, answer]) => answer !== "yes" && answer !== "full"));
}

function signalRule({ field, value }: Statement): PathRule<Signals> {
  const path = /^[/*][^ \t]*/.exec(value)?.[0] ?? "";
  // A line with no path ties with one for "/".
  return pathRule(path || "/", readSignals(field, value.slice(path.length).replace(/[ \t]+/g, " ")));
}

/** For each key, the longest matching path wins. */
function groupSignals(statements: Statement[]): (path: string) => Signals {
  const rules = statements.filter(({ field }) => FIELDS.some((name) => name === field)).map(signalRule);
  const index = new PathRules(rules);
  const everyRefusal = refusalsIn(rules.reduce((all, { meaning }) => addSignals(all, meaning), {}));
  return (path) => {
    const matching = index.matching(path);
    if (!matching) return everyRefusal;
    const byLength = Map.groupBy(matching.sort((a, b) => a.length - b.length), ({ length }) => length);
    const signals: Signals = {};
    for (const tied of byLength.values()) {
      Object.assign(
        signals,
        tied.reduce((all, rule) => addSignals(all, rule.meaning), {}),
      );
    }
    return signals;
  };
}

/** The signals for a path. A `*` group's `no` holds unless the bot's own group answers that key. */
export function robotsSignals({ own, general }: Groups): (path: string) => Signals {
  const forEveryone = groupSignals(general);
  if (!own) return (path) => ({ ...forEveryone(path) });
  const forUs = groupSignals(own);
  return (path) => ({ ...refusalsIn(forEveryone(path)), ...forUs(path) });
}

/** Adds a response's own signals to those from robots.txt. A header never overrides a `no`. */
export function withHeaderSignals(signals: Signals, headers: ResponseHeaders): Signals {
  return FIELDS.reduce((all, field) => addSignals(all, readSignals(field, headerLines(headers, field).join())), {
    ...signals,
  });
}
