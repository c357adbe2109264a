import * as z from "zod";
import { count } from "../core/text.ts";
import { FILE } from "./fields.ts";
import { operation } from "./operation.ts";

const MOST_PIPED_BYTES = 2 ** 31;

export const importPlaces = operation({
  summary: "Load GeoNames' UK file or the ONS Postcode Directory, and give adverts without a pin a point",
  input: { file: FILE },
  output: z.object({
    postcodes: z.int(),
    districts: z.int(),
    towns: z.int(),
    skipped: z.int().describe("Rows that have no British postcode or no point."),
  }),
  async run({ file }, { store }) {
    const { openFile, spool } = await import("../records/feeds/spool.ts");
    const { readPlaces } = await import("../parse/places.ts");
    const { storePlaces } = await import("../records/places/import.ts");
    await using opened = await (typeof file === "string" ? openFile(file) : spool(file, MOST_PIPED_BYTES));
    return await storePlaces(store, readPlaces(opened));
  },
  command: {
    usage: "places import <file>",
    example: "places import GB.zip",
    group: "load the places that searches and adverts name",
    print: ({ districts, towns, postcodes, skipped }, { print }) =>
      print(
        `Loaded ${count(districts, "district")}, ${count(towns, "town")} and ${count(postcodes, "postcode")}.`,
        ...skipped > 0 ? [`Skipped ${count(skipped, "row")} with no British postcode or no point.`] : [],
      ),
  },
});
