import { join } from "node:path";

/** Runs `use` on a file that holds `content`, in a folder of its own that is then removed. */
export function withFile<Result>(name: string, content: string | Uint8Array, use: (file: string) => Result) {
  const folder = Deno.makeTempDirSync();
  try {
    const file = join(folder, name);
    Deno.writeFileSync(file, typeof content === "string" ? new TextEncoder().encode(content) : content);
    return use(file);
  } finally {
    Deno.removeSync(folder, { recursive: true });
  }
}
