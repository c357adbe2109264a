import type { Command } from "commander";
import { offerInWords } from "../../operations/offers/words.ts";
import type { OfferQuery } from "../../records/matching/offers.ts";
import { addCommand, type CommonOptions, wholeNumber } from "../command.ts";
import { withStore } from "../context.ts";
import { log, printJson, printTable } from "../output.ts";

export function register(program: Command): void {
  addCommand(program, "offers", {
    does: "list who has a part, the cheapest first, with stock and delivery",
    example: "offers --mpn 6205-2RS --brand SKF --quantity 25",
  })
    .option("--mpn <number>", "the manufacturer's part number, in any spelling")
    .option("--gtin <digits>", "the part's GTIN, EAN or UPC")
    .option("--brand <name>", "only this maker's")
    .option("--quantity <pieces>", "how many are wanted (default: 1)", wholeNumber(1))
    .option("--vat-rate <percent>", "the VAT in prices that include it (default: the country's standard rate)", Number)
    .action(listOffers);
}

async function listOffers(options: CommonOptions & OfferQuery): Promise<void> {
  const offers = await withStore(options, (store) => store.offers(options));
  if (offers.length === 0) return log("No live record is of that part.");
  if (options.json) { for (const offer of offers) await printJson(offer); }
  else {
    await printTable(
      ["SHOP", "PART", "EACH", "TOTAL", "TAX", "STOCK", "DELIVERY", "PAGE"],
      offers.map((offer) => [offer.record.site, ...Object.values(offerInWords(offer)), offer.record.url]),
    );
  }
}
