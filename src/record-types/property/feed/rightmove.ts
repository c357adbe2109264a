// Rightmove's two formats, put into words. They share some codes, but not those for status and rent.
import { readFlag } from "../../../extract/fields.ts";
import { BadRow, type Columns } from "../../feed-mapping.ts";

type Cells = ReadonlyMap<string, string>;

/** `"1 2 5-7"` for each meaning. */
function codes(meanings: Record<string, string>): (code: string | undefined) => string | undefined {
  const byCode = new Map<number, string>();
  for (const [meaning, list] of Object.entries(meanings)) {
    for (const [first, last = first] of list.split(/\s+/).map((range) => range.split("-").map(Number))) {
      for (let code = first; code <= last; code++) if (!byCode.has(code)) byCode.set(code, meaning);
    }
  }
  return (code) => byCode.get(Number(code));
}

const transactionOf = codes({ sale: "1", let: "2" });
const typeOf = codes({
  house: "1-6 21-24 26 27 30 43 52 62 65 71 92 95 101 104 113 116 120 121 128 131 140 511 512",
  flat: "7-11 28 29 44 56 59",
  bungalow: "12-15",
  land: "20 107 110 241",
  room: "48 49 144",
  other: "16 45 50 51 53 68 74 77 117-119 141-143 304",
  commercial: "19 80 83 86 134 137 178-310 535-550",
});
const codedQualifier = codes({
  "POA": "1",
  "guide price": "2",
  "fixed price": "3",
  "offers in excess of": "4",
  "offers in the region of": "5",
  "tender": "6",
  "from": "7",
  "shared ownership": "9 11",
  "offers over": "10",
  "shared equity": "12",
  "offers invited": "15",
});
const tenureOf = codes({ "freehold": "1", "leasehold": "2", "commonhold": "4", "share of freehold": "5" });
const furnishingOf = codes({ "furnished": "0", "part furnished": "1", "unfurnished": "2" });
const isRetirement = codes({ yes: "47" });
const areaUnitOf = codes({ "sq ft": "1", "sq m": "2" });

const blmStatus = codes({
  "available": "0",
  "sold STC": "1 2",
  "under offer": "3",
  "reserved": "4",
  "let agreed": "5",
  "sold": "6",
  "let": "7",
});
const blmPeriod = codes({ week: "0 5", month: "1", quarter: "2", year: "3" });
const messageStatus = codes({
  "available": "1",
  "sold STC": "2 3",
  "under offer": "4",
  "reserved": "5",
  "let agreed": "6",
});
const messagePeriod = codes({ year: "1", quarter: "4", month: "12", week: "52" });

/** The columns that need no translating: their names in a BLM file, and in a message's `property`. */
const PLAIN_COLUMNS = Object.entries({
  published: ["PUBLISHED_FLAG", "published"],
  bedrooms: ["BEDROOMS", "details.bedrooms"],
  bathrooms: ["BATHROOMS", "details.bathrooms"],
  councilTaxBand: ["COUNCIL_TAX_BAND", "details.council_tax_band"],
  leaseYears: ["TENURE_UNEXPIRED_YEARS", "price_information.tenure_unexpired_years"],
  sharePercent: ["SHARED_OWNERSHIP_PERCENTAGE", "price_information.shared_ownership_percentage"],
  serviceCharge: ["ANNUAL_SERVICE_CHARGE", "price_information.annual_service_charge"],
  groundRent: ["ANNUAL_GROUND_RENT", "price_information.annual_ground_rent"],
  deposit: ["LET_BOND", "price_information.deposit"],
  newBuild: ["NEW_HOME_FLAG", "new_home"],
});

const BLM_ADDRESS = /^(?:ADDRESS_\d|TOWN|HOUSE_NAME_NUMBER|STREET_NAME|OS_TOWN_CITY)$/;
/** From 60 on they are energy certificates. */
const BLM_PHOTO = /^MEDIA_IMAGE_[0-5]?\d$/;
const TENURE_FEATURE = /^(?:tenure\W+)?(?:share of freehold|freehold|leasehold|commonhold)\W*$/i;
const REMOVAL = /^property\.(?:agent_ref|removal_reason|transaction_date)$/;
const COMING_SOON = "16";

export function fromBlm(cells: Cells): Columns {
  const cell = (name: string): string | undefined => cells.get(name);
  const all = (names: RegExp): string[] =>
    [...cells.keys()].filter((name) => names.test(name)).map((name) => cells.get(name)!);
  const transaction = transactionOf(cell("TRANS_TYPE_ID"));
  // Other rows often hold a frequency that means nothing.
  const frequency = transaction === "let" ? cell("LET_RENT_FREQUENCY") ?? "1" : undefined;
  return {
    ...Object.fromEntries(PLAIN_COLUMNS.map(([column, [name]]) => [column, cell(name)])),
    key: cell("AGENT_REF"),
    branch: cell("BRANCH_ID"),
    transaction,
    // Old exporters hide a price by making it negative.
    price: cell("PRICE")?.replace(/^-\d.*/, "0"),
    // Version 3i is for homes abroad, and does not say what their prices are in.
    currency: cell("CURRENCY") ?? (/^(?:GB|UK)$/i.test(cell("COUNTRY_CODE") ?? "GB") ? "GBP" : undefined),
    priceQualifier: qualifierOf(cell("PRICE_QUALIFIER"), cell("SHARED_OWNERSHIP")),
    rentPeriod: blmPeriod(frequency) ?? frequency,
    rentPerPerson: Number(frequency) === 5 ? "yes" : undefined,
    propertyType: typeOf(cell("PROP_SUB_ID")),
    tenure: tenureOf(cell("TENURE_TYPE_ID")) ?? all(/^FEATURE/).find((feature) => TENURE_FEATURE.test(feature)),
    status: blmStatus(cell("STATUS_ID")),
    displayAddress: cell("DISPLAY_ADDRESS"),
    address: joined(all(BLM_ADDRESS), ", "),
    postcode: joined([cell("POSTCODE1"), cell("POSTCODE2")], " ") ?? cell("ZIPCODE"),
    imageUrls: joined(all(BLM_PHOTO), "\n"),
    town: cell("TOWN") ?? cell("OS_TOWN_CITY"),
    latitude: cell("LATITUDE") ?? cell("EXACT_LATITUDE"),
    longitude: cell("LONGITUDE") ?? cell("EXACT_LONGITUDE"),
    furnishing: furnishingOf(cell("LET_FURN_ID")),
    retirement: isRetirement(cell("PROP_SUB_ID")),
    listedOn: cell("CREATE_DATE"),
  };
}

export function fromMessage(cells: Cells): Columns {
  function required(path: string): string {
    if (!cells.has(path)) throw new BadRow(`It has no ${path}.`);
    return cells.get(path)!;
  }
  const cell = (path: string): string | undefined => cells.get(`property.${path}`);
  const names = { key: required("property.agent_ref"), branch: required("branch.branch_id") };
  const transaction = transactionOf(required("branch.channel"));
  if (!transaction) throw new BadRow("Its branch.channel is neither 1, for sales, nor 2, for lettings.");
  const isRemoval = cells.keys().every((path) => !path.startsWith("property.") || REMOVAL.test(path));
  if (isRemoval || required("property.published") === "false") return { ...names, transaction, published: "no" };

  const qualifier = cell("price_information.price_qualifier");
  const frequency = cell("price_information.rent_frequency") ?? "12";
  const status = messageStatus(required("property.status"));
  const address = ["house_name_number", "address_2", "address_3", "address_4", "town"];
  return {
    ...Object.fromEntries(PLAIN_COLUMNS.map(([column, [, path]]) => [column, cell(path)])),
    ...names,
    transaction,
    // JSON's 219.125 has a decimal point, whatever a person's might mean.
    price: required("property.price_information.price").replace(/^\d+\.\d+$/, (price) => Number(price).toFixed(2)),
    currency: "GBP",
    priceQualifier: qualifierOf(qualifier, cell("price_information.shared_ownership")),
    rentPeriod: messagePeriod(frequency) ?? frequency,
    propertyType: typeOf(cell("property_type")),
    tenure: tenureOf(cell("price_information.tenure_type")),
    status: status === "available" && qualifier === COMING_SOON ? "coming soon" : status,
    displayAddress: required("property.address.display_address"),
    address: joined(address.map((line) => cell(`address.${line}`)), ", "),
    postcode: joined([cell("address.postcode_1"), cell("address.postcode_2")], " "),
    imageUrls: joined(photosIn(cells), "\n"),
    town: cell("address.town"),
    latitude: cell("address.latitude"),
    longitude: cell("address.longitude"),
    floorArea: joined([cell("details.internal_area"), areaUnitOf(cell("details.internal_area_unit"))], " "),
    furnishing: furnishingOf(cell("details.furnished_type")),
    retirement: isRetirement(cell("property_type")),
    listedOn: cell("create_date")?.replace(/^(\d\d)-(\d\d)-(\d{4}).*/, "$3-$2-$1"),
  };
}

/** A share may have a guide price too, but it matters more that it is a share. */
function qualifierOf(code: string | undefined, isShared: string | undefined): string | undefined {
  return readFlag(isShared) && codedQualifier(code) !== "POA" ? "shared ownership" : codedQualifier(code);
}

function photosIn(cells: Cells): (string | undefined)[] {
  const photos = [...cells].filter(([path, type]) => /^property\.media\.\d+\.media_type$/.test(path) && type === "1")
    .map(([path]) => path.slice(0, -"media_type".length));
  const place = (photo: string): number => Number(cells.get(`${photo}sort_order`) ?? Number.MAX_SAFE_INTEGER);
  return photos.sort((a, b) => place(a) - place(b)).map((photo) => cells.get(`${photo}media_url`));
}

function joined(values: (string | undefined)[], separator: string): string | undefined {
  return values.filter(Boolean).join(separator) || undefined;
}
