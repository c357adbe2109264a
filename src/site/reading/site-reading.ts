// One page's meeting with what is believed of its site. It takes and gives plain data, so it runs in a Worker too.
import type { Belief, Evidence, Kind } from "../profile/beliefs.ts";
import type { Name } from "../profile/resting.ts";

/** What the crawl knows of a page before it is read. */
export interface Lessons {
  /** Its origin's beliefs of the kinds that choose among readings, in any state. */
  beliefs: Belief[];
  /** Those that its last reading rested on. */
  restedOn: Name[];
  pattern: string;
  hadItem: boolean;
  /** It is being read again for a belief. It has had its say, and is not fetched a third time. */
  isReread: boolean;
}

/** What a page leaves behind. */
export interface Learnt {
  evidence: (Evidence & { kind: string })[];
  restsOn: Name[];
}

/** Names a belief that a page was read without, where that is not worth a request of its own. */
export const AWAITED = { name: "awaited" };

function awaitedBy({ kind, subject }: Name): Name & { guess?: string } | undefined {
  return kind === AWAITED.name ? JSON.parse(subject) : undefined;
}

/** Whether the same bytes would now read otherwise, so that neither a 304 nor a checksum will do. */
export function isOverruled({ beliefs, restedOn }: Lessons): boolean {
  return restedOn.flatMap((name) => awaitedBy(name) ?? []).some(({ kind, subject, guess }) =>
    beliefs.some((one) =>
      one.kind === kind && fits(subject, one.subject) && one.state === "held" && one.claim !== guess
    )
  );
}

function fits(awaited: string, subject: string): boolean {
  return awaited.endsWith("*") ? subject.startsWith(awaited.slice(0, -1)) : subject === awaited;
}

export class SiteReading {
  readonly learnt: Learnt = { evidence: [], restsOn: [] };

  constructor(readonly lessons: Lessons) {}

  all<Claim>(kind: Kind<Claim>): Belief<Claim>[] {
    return this.lessons.beliefs.filter((belief) => belief.kind === kind.name) as Belief<Claim>[];
  }

  about<Claim>(kind: Kind<Claim>, subject: string): Belief<Claim> | undefined {
    return this.all(kind).find((belief) => belief.subject === subject);
  }

  restedOn({ name }: Kind, subject: string): boolean {
    return this.lessons.restedOn.map((one) => awaitedBy(one) ?? one)
      .some((one) => one.kind === name && one.subject === subject);
  }

  /** Give only what the page shows when it is read alone, so that no belief can confirm itself. */
  shows<Claim>({ name }: Kind<Claim>, evidence: Evidence<Claim>): void {
    if (!this.lessons.isReread) this.learnt.evidence.push({ kind: name, ...evidence });
  }

  /** The belief has chosen one of the page's values, so the page is read again if it is dropped. */
  restsOn({ name }: Kind, subject: string): void {
    this.learnt.restsOn.push({ kind: name, subject });
  }

  /** The page would read otherwise if the belief were held, so it is read again once it is. */
  waitsFor(kind: Kind, subject: string): void {
    // The end of a doubt recalls no page.
    if (this.lessons.isReread || this.about(kind, subject)?.state === "doubted") this.awaits(kind, subject);
    else this.restsOn(kind, subject);
  }

  /**
   * The same, but at its next visit, and only if the belief then claims something other than `guess`. A closing `*`
   * stands for any end of the subject.
   */
  awaits({ name: kind }: Kind, subject: string, guess?: string): void {
    this.learnt.restsOn.push({ kind: AWAITED.name, subject: JSON.stringify({ kind, subject, guess }) });
  }
}
