// `deno task compile [OPTIONS]`: one binary. The options, such as --target and --output, go to `deno compile`.
import { PERMISSIONS } from "../permissions.ts";
import { LOADED, MAIN } from "./steps.ts";

const hasOutput = Deno.args.some((arg) => /^(-o|--output)/.test(arg));
const args = [
  ...["compile", "--no-prompt", ...PERMISSIONS, "--exclude-unused-npm"],
  ...LOADED.flatMap((path) => ["--include", path]),
  ...hasOutput ? [] : ["--output", "dist/houseguest"],
  ...Deno.args,
  MAIN,
];
Deno.exit((await new Deno.Command(Deno.execPath(), { args }).spawn().status).code);
