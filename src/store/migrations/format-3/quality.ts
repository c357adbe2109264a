export function quality(): string {
  return `
    create table shown_cards (
      origin_id bigint not null, slot integer not null, url_id bigint not null, seen_at bigint not null,
      cards text not null, primary key (origin_id, slot)
    );
    create index shown_cards_page on shown_cards (url_id);
    create index hosts_site on hosts (site)`;
}
