import { generateKeys } from "../../src/net/keys.ts";
import type { Policy } from "../../src/policy/policy.ts";
import { PRESETS } from "../../src/policy/presets.ts";

export const NOW = Date.UTC(2026, 0, 1);

/** A new key in a folder of its own, and a policy that signs with it. */
export function keyFile(signing: Partial<Policy["signing"]> = {}) {
  const dir = Deno.makeTempDirSync();
  const path = `${dir}/keys.json`;
  const policy: Policy = {
    ...PRESETS.parts,
    identity: { ...PRESETS.parts.identity, info_url: "https://bot.test/about" },
    signing: { keys: path, agent_format: "string", ...signing },
  };
  const keys = generateKeys(path, NOW);
  return { dir, path, policy, keys, [Symbol.dispose]: () => Deno.removeSync(dir, { recursive: true }) };
}
