export function copies(): string {
  return "alter table snapshots rename to copies";
}
