import fs, { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

const CHROMIUM = (Deno.env.get("PATH") ?? "").split(delimiter)
  .flatMap((folder) => ["chromium", "chromium-browser"].map((name) => join(folder, name))).find(existsSync);

/** For a test's `ignore`, so that it is skipped visibly where Chromium is not on PATH. */
export const NO_BROWSER = CHROMIUM === undefined;

export const PHONE = { width: 390, height: 844 };
export const DESKTOP = { width: 1280, height: 900 };

const FEATURES_OFF = [
  // Each page would get an address bar that costs more to draw than the page does.
  ...["WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup", "PreloadTopChromeWebUI"],
  // This list replaces Playwright's own, which keeps navigation predictable and the browser quiet with these.
  ...["AvoidUnnecessaryBeforeUnloadCheckSync", "DestroyProfileOnBrowserClose", "PaintHolding", "HttpsUpgrades"],
  ...["HttpsFirstBalancedModeAutoEnable", "MediaRouter", "OptimizationHints", "NetworkTimeServiceQuerying"],
  ...["AimEnabled", "PreconnectToSearch", "LensOverlay"],
];

const FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--no-proxy-server",
  `--disable-features=${FEATURES_OFF.join()}`,
  // No name is looked up, so the browser can reach nothing but the test's own servers.
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.*",
];

/** As it loads, Playwright looks in /proc for signs of WSL, which Deno lets only `--allow-all` do. */
async function loadPlaywright() {
  const original = fs.existsSync;
  fs.existsSync = (path) => !String(path).startsWith("/proc/") && original(path);
  try {
    return await import("playwright-core");
  } finally {
    fs.existsSync = original;
  }
}

/** Chromium is slow to start, so a process's tests share one. Each page has a profile of its own. */
let launched;
Deno.test.afterAll(async () => await (await launched)?.close());

/**
 * Headless Chromium. `open` gives a page with JavaScript off, unless its Playwright context options say otherwise.
 * `problems` gathers what any page broke: its content security policy, a script, or a stylesheet that did not load.
 */
export async function startBrowser() {
  launched ??= loadPlaywright().then(({ chromium }) => chromium.launch({ executablePath: CHROMIUM, args: FLAGS }));
  const browser = await launched;
  const pages = new AsyncDisposableStack();
  const problems: string[] = [];
  return {
    problems,
    async open(url, options = {}) {
      const page = await browser.newPage({ viewport: DESKTOP, javaScriptEnabled: false, ...options });
      pages.defer(() => page.context().close());
      page.setDefaultTimeout(60_000);
      page.on("pageerror", (error) => problems.push(error.message));
      page.on("console", (line) => /Content Security Policy/i.test(line.text()) && problems.push(line.text()));
      page.on("response", (response) => {
        if (response.status() >= 400 && !response.request().isNavigationRequest()) problems.push(response.url());
      });
      await page.goto(url);
      return page;
    },
    [Symbol.asyncDispose]: () => pages.disposeAsync(),
  };
}

/** Presses Tab until `target`, a locator, has the focus. */
export async function tabTo(page, target) {
  for (let presses = 0; presses < 80; presses++) {
    if (await target.and(page.locator(":focus")).count() > 0) return;
    await page.keyboard.press("Tab");
  }
  throw new Error(`The keyboard cannot reach ${target}`);
}
