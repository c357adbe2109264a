import { isStockPage } from "../name-forms.ts";
import { NOT_A_SERVICE } from "./vocabulary.ts";

const MAX_LENGTH = 60;
const MAX_WORDS = 7;

/** The words without bullets, arrows and leader dots, if they can name a service. */
export function cleanServiceName(written: string): string | undefined {
  if (written.length > 3 * MAX_LENGTH) return undefined;
  const name = written.replace(/^(?:\d{1,3}[.)] )?[^\p{L}\d]*/u, "").replace(/[^\p{L}\d)]+$/u, "");
  const isName = name.length <= MAX_LENGTH && /\p{L}{3}|\p{Lu}{2}/u.test(name) && name.split(" ").length <= MAX_WORDS &&
    !/\p{Sc}|\p{Ll}{3}\. /u.test(name) && !isStockPage(name) && !NOT_A_SERVICE.test(name);
  return isName ? name : undefined;
}
