import { parseAddress } from "../model/site.ts";
import { printable } from "../model/text.ts";
import { readUserFile } from "./read-file.ts";

export interface Seeds {
  urls: string[];
  /** The rows that gave no URL. Lines count from 1. */
  problems: { line: number; message: string }[];
}

export function readSeeds(file: string): Seeds {
  const seeds: Seeds = { urls: [], problems: [] };
  readUserFile(file, "seeds file", 256).split(/\r\n?|\n/).forEach((line, index) => {
    if (/^\s*(#|$)/.test(line)) return;
    const url = parseAddress(line);
    if (url) seeds.urls.push(url.href);
    else seeds.problems.push({ line: index + 1, message: `"${printable(line)}" is not a web address` });
  });
  return seeds;
}
