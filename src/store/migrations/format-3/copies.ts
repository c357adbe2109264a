export function copies(): string {
  return "alter table snapshots rename to copies; alter table copies add column page_hash text";
}
