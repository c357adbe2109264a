// Loads many test files as one, so that the source is compiled and warmed up once for all of them.
import { pathToFileURL } from "node:url";

for (const file of Deno.args) await import(pathToFileURL(file).href);
