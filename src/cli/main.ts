import process from "node:process";
import { runProgram } from "./program.ts";

// `deno task` runs in the checkout, and paths on the command line mean the folder that the user is in.
const userFolder = Deno.env.get("HOUSEGUEST_CWD");
if (userFolder) Deno.chdir(userFolder);

process.exitCode = await runProgram(Deno.args);
