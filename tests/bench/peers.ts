// The crawlers that Houseguest is measured against. Each is installed on first use, outside the checkout.
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { countLines, measure, type Program } from "./measure.ts";
import type { Crawler } from "./race.ts";
import { paragraph, progress } from "./report.ts";
import { CACHE, interrupted, workFolder } from "./workspace.ts";

interface Peer {
  title: string;
  version: string;
  script: string;
  storesRecords: boolean;
  installer(folder: string, version: string): string[];
  interpreter(folder: string): Program;
}

export const PEERS: Record<string, Peer> = {
  scrapy: {
    title: "Scrapy",
    version: "2.14.2",
    script: "scrapy_peer.py",
    storesRecords: true,
    installer: (
      folder,
      version,
    ) => ["micromamba", "create", "-y", "-p", folder, "-c", "conda-forge", `scrapy=${version}`],
    interpreter: (folder) => ({ argv: [join(folder, "bin/python")] }),
  },
  crawlee: {
    title: "Crawlee",
    version: "3.18.1",
    script: "crawlee.cjs",
    storesRecords: true,
    ...npm("@crawlee/cheerio"),
  },
  spider: {
    title: "spider-rs",
    version: "0.0.157",
    script: "spider.cjs",
    storesRecords: false,
    ...npm("@spider-rs/spider-rs"),
  },
};

function npm(name: string): Pick<Peer, "installer" | "interpreter"> {
  return {
    installer: (folder, version) => ["npm", "install", "--prefix", folder, "--no-audit", `${name}@${version}`],
    interpreter: (folder) => ({
      argv: ["node", "--max-old-space-size=4096"],
      env: { NODE_PATH: join(folder, "node_modules") },
    }),
  };
}

/** Undefined, and reported as missing, if it cannot be installed. */
export async function installedPeer(key: string): Promise<Crawler | undefined> {
  const peer = PEERS[key];
  const folder = join(CACHE, `${key}-${peer.version}`);
  const { argv, env } = peer.interpreter(folder);
  try {
    await install(peer, folder);
    const runtime = new Deno.Command(argv[0], { args: ["--version"] }).outputSync().stdout;
    const name = `${peer.title} ${peer.version} (${new TextDecoder().decode(runtime).trim().replace(/^v/, "Node ")})`;
    return { name, crawl: (seeds) => crawl(peer, { argv, env }, seeds) };
  } catch (error) {
    interrupted.throwIfAborted();
    paragraph(`**Missing.** ${peer.title} could not be installed: ${(error as Error).message}`);
  }
}

async function install({ title, version, installer }: Peer, folder: string) {
  const marker = join(folder, "installed");
  if (existsSync(marker)) return;
  progress(`Installing ${title} ${version} in ${folder}`);
  const [program, ...args] = installer(folder, version);
  const signal = AbortSignal.any([interrupted, AbortSignal.timeout(10 * 60_000)]);
  const { success, stderr } = await new Deno.Command(program, { args, signal }).output();
  if (!success) throw new Error(new TextDecoder().decode(stderr).slice(-500));
  writeFileSync(marker, "");
}

async function crawl({ script, storesRecords }: Peer, { argv, env }: Program, seeds: string[]) {
  using folder = workFolder("peer");
  const [seedFile, recordFile] = [folder.file("seeds.json"), folder.file("records.jsonl")];
  writeFileSync(seedFile, JSON.stringify(seeds));
  writeFileSync(recordFile, "");
  const path = fileURLToPath(new URL(`peers/${script}`, import.meta.url));
  const usage = await measure({ argv: [...argv, path, seedFile, recordFile], env, cwd: folder.path });
  return { usage, records: storesRecords ? await countLines((await Deno.open(recordFile)).readable) : undefined };
}
