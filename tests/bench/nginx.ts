// One nginx process with a folder of its own. Each site is a loopback address.
import { existsSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";

export const NGINX = existsSync("/usr/sbin/nginx") ? "/usr/sbin/nginx" : "nginx";
/** In no crawler's scope. nginx listens there, so that a crawler which strays shows in the log. */
export const ELSEWHERE = "127.99.0.1";
/** A sitemap's stand-in for the origin that it is served from. */
export const OWN_ORIGIN = "OWN_ORIGIN";
const NO_VALIDATORS = 'etag off; if_modified_since off; add_header Last-Modified "";';

/** A line of the access log. Times are epoch milliseconds. */
export interface Hit {
  site: string;
  path: string;
  status: number;
  gzipped: boolean;
  signed: boolean;
  startedAt: number;
  endedAt: number;
}

export function siteAddress(index: number) {
  return `127.10.${Math.floor(index / 250)}.${index % 250 + 1}`;
}

export function freePort() {
  using listener = Deno.listen({ hostname: ELSEWHERE, port: 0 });
  return listener.addr.port;
}

/** Serves `folder`/www/ADDRESS to each site or, with `shared`, `folder`/www/shared to them all. */
export async function startNginx(folder: string, listening: Listening) {
  const [config, log, pidFile] = ["nginx.conf", "access.log", "nginx.pid"].map((name) => join(folder, name));
  writeFileSync(config, configuration(listening));
  const child = new Deno.Command(NGINX, { args: ["-p", folder, "-c", config, "-e", "stderr"], stdin: "null" }).spawn();
  let running = true;
  const ended = child.status.then(() => running = false);
  // The file is written once every address is bound.
  while (running && !existsSync(pidFile)) await setTimeout(20);
  if (!running) throw new Error("nginx did not start.");
  return {
    /** The requests since the last call, in the order that they ended. */
    takeHits(): Hit[] {
      const lines = readFileSync(log, "utf8").split("\n").filter(Boolean);
      truncateSync(log);
      return lines.map(toHit);
    },
    async [Symbol.asyncDispose]() {
      if (running) child.kill();
      await ended;
    },
  };
}

interface Listening {
  sites: string[];
  port: number;
  shared: boolean;
  /** As pages that are made for each request are, they are sent with no validators. */
  dynamic?: boolean;
}

function toHit(line: string): Hit {
  const [ended, took, site, status, encoding, signed, path] = line.split(" ");
  const endedAt = Math.round(Number(ended) * 1000);
  const startedAt = endedAt - Math.round(Number(took) * 1000);
  return {
    site,
    path,
    status: Number(status),
    gzipped: encoding === "gzip",
    signed: signed === "1",
    startedAt,
    endedAt,
  };
}

function configuration({ sites, port, shared, dynamic }: Listening) {
  return `daemon off;
master_process off;
pid nginx.pid;
error_log stderr crit;
events { worker_connections ${sites.length + 4096}; }
http {
  ${["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path temp;`).join(" ")}
  map $http_signature $signed { "" 0; default 1; }
  log_format hits '$msec $request_time $server_addr $status $sent_http_content_encoding $signed $request_uri';
  access_log access.log hits;
  types { text/plain txt; application/xml xml; }
  default_type "text/html; charset=utf-8";
  server {
    ${[...sites, ELSEWHERE].map((address) => `listen ${address}:${port};`).join("\n    ")}
    root www/${shared ? "shared" : "$server_addr"};
    location /product/ { gzip_static always; gunzip on; ${dynamic ? NO_VALIDATORS : ""} }
    location = /sitemap.xml { sub_filter ${OWN_ORIGIN} http://$http_host; sub_filter_once off; sub_filter_types *; }
  }
}
`;
}
