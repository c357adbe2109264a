// What the opt-out and consent registers said about a host at a past moment. Their rows are their own history.
import { hostAndParents } from "../../core/site.ts";
import { isoTime } from "../../core/time.ts";
import type { Row } from "../../store/schema.ts";
import type { AuditContext } from "../context.ts";
import type { Ledger } from "../ledger.ts";
import type { Sent } from "../log.ts";

export type OptOut = Row<"exclusions">;
type ConsentKind = Row<"consents">["kind"];

export class HostRegisters {
  private constructor(
    readonly optOuts: readonly OptOut[],
    private readonly consents: readonly Row<"consents">[],
    private readonly slack: number,
  ) {}

  static async read({ db, registerSlack }: AuditContext, host: string): Promise<HostRegisters> {
    const hosts = hostAndParents(host);
    const optOuts = await db.selectFrom("exclusions").selectAll()
      .where("kind", "=", "opt-out").where("target", "in", hosts).execute();
    const consents = await db.selectFrom("consents").selectAll().where("host", "in", hosts).execute();
    return new HostRegisters(optOuts, consents.sort((a, b) => b.host.length - a.host.length), registerSlack);
  }

  /** Within one millisecond the order is unknown, so a request there has the benefit of the doubt. */
  optOutAt(at: number): OptOut | undefined {
    return this.optOuts.find(({ created_at, removed_at }) =>
      created_at < at - this.slack && (removed_at ?? Infinity) > at + this.slack
    );
  }

  /** The closest name's consent counts. */
  consentAt(at: number): ConsentKind | undefined {
    const kinds = [at - this.slack - 1, at, at + this.slack].map((moment) =>
      this.consents.find(({ given_at, withdrawn_at }) => given_at <= moment && moment < (withdrawn_at ?? Infinity))
        ?.kind
    );
    return kinds.includes("owner") ? "owner" : kinds.find(Boolean);
  }

  /** Whether an entry since `at` has had the host's data erased. */
  hasErasedSince(at: number): boolean {
    const since = at - this.slack;
    return this.optOuts.some(({ created_at }) => created_at >= since) ||
      this.consents.some(({ withdrawn_at }) => (withdrawn_at ?? 0) >= since);
  }
}

export function checkRegisters(ledger: Ledger, request: Sent, registers: HostRegisters): void {
  const { at, terms } = request;
  const optOut = registers.optOutAt(at);
  if (!optOut) ledger.pass("opt-out");
  else {ledger.breach(
      "opt-out",
      request,
      `no request, since ${optOut.target} opted out at ${isoTime(optOut.created_at)}`,
    );}
  if (!terms.promises.consent) return;
  const kind = registers.consentAt(at);
  const happened = !kind
    ? "none was on record"
    : kind === "competitor" && !terms.budget.competitors && "it is a competitor's site, and budget.competitors was off";
  ledger.check("consent", request, !!happened && { owed: "the owner's consent", happened });
}
