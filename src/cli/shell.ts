/** One line for a POSIX shell, which takes each word exactly as it is given. */
export function shellLine(...words: string[]): string {
  return words.map((word) => /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`).join(" ");
}
