/** A list, wrapped as `deno fmt` would: at 120 columns, and never inside a link or a span of code. */
export function bullets(items) {
  return items.map((item) => wrapped(`- ${item}`, "  ")).join("\n");
}

export function wrapped(text, indent = "") {
  const [first, ...words] = text.match(/(?:`[^`]*`|\S)+/g);
  const lines = [first];
  for (const word of words) {
    if (lines.at(-1) === "-" || lines.at(-1).length + word.length < 120) lines.push(`${lines.pop()} ${word}`);
    else lines.push(indent + word);
  }
  return lines.join("\n");
}
