import type { Command } from "commander";
import { UsageError } from "../../core/errors.ts";
import { count } from "../../core/text.ts";
import { refreshEach } from "../../operations/refresh/refresh.ts";
import { addCommand, type CommonOptions } from "../command.ts";
import { urlsIn, withStore } from "../context.ts";
import { log, print, printJson } from "../output.ts";

interface Options extends CommonOptions {
  site?: string;
  urls?: string;
}

export function register(program: Command): void {
  addCommand(program, "refresh [urls...]", {
    does: "put pages at the front of their queues, and say when each will be fetched",
    example: "refresh https://shop.example/p/ab-12",
  })
    .option("--site <site>", "every page of this site that has been read")
    .option("--urls <file>", "more pages: a URL to a line, or a CSV with a URL column")
    .action(refresh);
}

async function refresh(typed: string[], options: Options): Promise<void> {
  const { site, json } = options;
  const urls = [...typed, ...options.urls === undefined ? [] : await urlsIn(options.urls, "URLs")];
  if (urls.length === 0 && site === undefined) throw new UsageError("Give a URL, or --urls FILE, or --site SITE.");
  let [accepted, refused] = [0, 0];
  await withStore(options, async (store, policy) => {
    for await (const page of refreshEach(store, policy, { urls, site })) {
      if ("fetchAt" in page) accepted++;
      else refused++;
      if (json) await printJson(page);
      else if ("fetchAt" in page) await print(`${page.url}: will be fetched at about ${page.fetchAt}`);
      else await print(`${page.url}: will not be fetched: ${page.why}${page.until ? `, until ${page.until}` : ""}`);
    }
  });
  log(
    `Queued ${count(accepted, "page")}${refused > 0 ? `, and refused ${refused.toLocaleString("en")}` : ""}.` +
      (accepted > 0 ? " A crawl that is running takes them up; otherwise run `houseguest crawl`." : ""),
  );
}
