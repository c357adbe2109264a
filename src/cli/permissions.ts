import manifest from "../../deno.json" with { type: "json" };

/** What the command may do, however it is installed. The `houseguest` task is the one place that lists them. */
export const PERMISSIONS: readonly string[] = manifest.tasks.houseguest.match(/--(allow|v8)-\S+/g)!;

/** Deno's arguments before a bundle's path. They keep it from reading the configuration of the folder that it is in. */
export const RUN_BUNDLE: readonly string[] = ["run", "--no-config", "--no-prompt", ...PERMISSIONS];
