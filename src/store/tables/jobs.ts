import type { Generated } from "kysely";
import type { Json } from "./columns.ts";

/** The tasks that are left of work that goes in steps. `../jobs.ts` describes the columns. */
export interface JobTable {
  id: Generated<number>;
  name: string;
  subject: string;
  site: string | null;
  state: Json;
  /** No step is taken before this. */
  due_at: number;
}
