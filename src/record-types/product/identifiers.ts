import { decodeHTML } from "entities/decode";
import { longPattern } from "../../core/long-pattern.ts";
import { collapseSpaces } from "../../parse/html/lines.ts";
import { folded } from "../../parse/values/text.ts";

export const IDENTIFIERS = ["sku", "mpn", "gtin", "brand"] as const;
export type Identifier = typeof IDENTIFIERS[number];

/** What templates and sellers write where there is no value. */
const PLACEHOLDER = longPattern("i")`
  ^(?:n\/?[ad]|n\.\s?[ad]\.?|k\.\s?a\.|none|null|nil|undefined|unknown|false|true|default|array|tb[acd]|sku|mpn
  |brands?|other|0+|[-–—_.?*#/]+|(?:does )?not (?:apply|applicable|available|specified|set)|unbranded.*
  |no[ -]?(?:brand|name)|markenlos|unbekannt|nicht zutreffend|sans marque|non applicable|sin marca|no aplica
  |senza marca|нет|нет бренда|без бренда|brak|\[object object\])$`;
const CODE_PART = /\d|^(?!EAN|UPC|MPN|SKU|MFR)[A-Z][A-Z/.-]{0,5}$/;
/** A GTIN as a web address, by GS1 Digital Link. */
const DIGITAL_LINK = /^https?:\/\/\S{1,200}?\/(?:01|gtin)\/(\d{8,14})(?:[/?#].*)?$/;
const MAX_CODE = 64;
const MAX_BRAND = 60;
const MAX_NAME = 400;

/** Templates often escape a name for HTML and then write it into JSON. */
export function cleanName(text: string | undefined): string | undefined {
  const name = text && collapseSpaces(text.includes("&") ? decodeHTML(text) : text);
  return name && name.length <= MAX_NAME && !name.includes("{{") ? name : undefined;
}

/** The field with its tidied value, if the text can be one. */
export function readIdentifier(field: Identifier, text?: string): { [Field in Identifier]?: string } | undefined {
  const value = cleanName(field === "gtin" ? text?.replace(DIGITAL_LINK, "$1") : text);
  if (!value || PLACEHOLDER.test(value) || /^https?:|^\/|[<>{}]/.test(value)) return undefined;
  const tidied = field === "gtin" ? gtinOf(value) : field === "brand" ? brandOf(value) : codeOf(value);
  return tidied ? { [field]: tidied } : undefined;
}

function codeOf(text: string): string | undefined {
  const code = text.replace(/^(?:(?:sku|mpn)\s?:|[#:])\s?/i, "");
  return code.length <= MAX_CODE ? code : undefined;
}

function brandOf(text: string): string | undefined {
  const brand = text.replace(/[®™]/g, "").trim();
  return brand.length <= MAX_BRAND && !/^\d{4,}$/.test(brand) ? brand : undefined;
}

/** A GTIN-8, UPC, EAN or GTIN-14 whose check digit is right (GS1 General Specifications, 7.9). */
function gtinOf(text: string): string | undefined {
  const digits = text.replace(/[\s-]/g, "");
  if (!/^(?:\d{8}|\d{12,14})$/.test(digits) || Number(digits) === 0) return undefined;
  const sum = [...digits].reverse().reduce((sum, digit, place) => sum + Number(digit) * (place % 2 ? 3 : 1), 0);
  return sum % 10 === 0 ? digits : undefined;
}

/** The code at the start of a labelled value, which may run on into other words: `AB-12 (boxed)`, `0 986 452 041`. */
export function leadingCode(text: string): string | undefined {
  const words = text.slice(0, 200).replace(/^[#:.\s]+/, "").split(/[|•·(;]|, /, 1)[0].trim().split(" ");
  const end = words.findIndex((word, index) =>
    index > 0 && (!CODE_PART.test(word) || words[index + 1]?.startsWith("#"))
  );
  const code = words.slice(0, end < 0 ? undefined : end).join(" ").replace(/[.,]$/, "");
  const isCode = /\d/.test(code) || (words.length === 1 && /^[A-Z][A-Z_/.-]{2,}$|^\w+[-_]\w[\w-]*$/.test(code));
  return isCode && code.length <= 40 && !/[£$€%:]/.test(code) ? code : undefined;
}

type Cue = { [Field in Identifier]: keyof typeof LISTS[Field] }[Identifier];
type Label = { field: Identifier; cue: Cue | "labelled with the shop's name" };

/** Each field's labels, by what they say for the value. */
const LISTS = {
  sku: {
    "labelled as the SKU": `sku, sku no, sku code, sku id, product sku, item sku, asin, ugs`,
    "labelled as the shop's code": `stock code, stock no, stock id, order code, our part no, our ref, our code,
      product code, item code, item no, item id, product id, catalogue no, catalog no, cat no, web id, web code,
      internet no, quick code, quickfind code, bestell-nr, art-nr, artikel-nr, artikel-id, artikelcode, code article,
      code produit, référence produit, référence article, réf article, réf produit, n° d'article, numéro d'article,
      código de producto, código del producto, código de artículo, código do produto, cód produto, codice prodotto,
      codice articolo, cod art, cod articolo, productcode, bestelnummer, varenr, varunummer, tuotenumero, tuotekoodi,
      tuotenro, tuotetunnus, kod produktu, kod towaru, nr katalogowy, indeks, kód zboží, kód tovaru, objednací číslo,
      objednávacie číslo, katalogové číslo, katalógové číslo, cikkszám, termékkód, cod produs, šifra artikla,
      šifra proizvoda, šifra izdelka, produkta kods, preces kods, prekės kodas, tootekood, ürün kodu, stok kodu,
      код товара, код товару, код на продукта, продуктов код, κωδικός προϊόντος, מק"ט, קוד מוצר, מספר קטלוגי,
      رمز المنتج, کد کالا, کد محصول, 商品番号, 商品コード, 注文コード, 商品编号, 商品編號, 商品编码, 货号, 貨號,
      상품번호, 상품코드, รหัสสินค้า, mã sản phẩm, mã sp, mã hàng, kode produk`,
    // These name the shop's code unless a clearer label does.
    "labelled as some code": `ref, reference, ref no, reference no, product ref, product no, article no, article, art,
      item, code, id, style, style no, style code, listing id, listing no, ad id, ad no, advert id, post id, lot,
      lot no, produktnummer, anzeigen-id, referencia, código, cód, codice, riferimento, artikel, referentie, kod, kods,
      kodas, symbol, šifra, artikuls, артикул, арт, код, кат номер, номер объявления, κωδικός, κωδ, 品番`,
  },
  mpn: {
    "labelled as the maker's code or the barcode": `mpn, mfr no, mfr, mfg no, mfr part, mfr part no, mfg part,
      mfg part no, mfr pn, mfg pn, mfr code, manufacturer part, manufacturer part no, manufacturers part no,
      manufacturer no, manufacturer code, manufacturers code, manufacturer ref, manufacturer reference,
      manufacturer sku, manufacturer product no, manufacturer item no, manufacturer model no, manuf part no,
      man part no, vendor part no, oem no, oem part no, hersteller-nr, herst-nr, han, herstellerartikelnummer,
      hersteller-art-nr, herst-art-nr, hersteller-teilenummer, herst-teile-nr, herstellerreferenz,
      artikelnummer des herstellers, référence fabricant, réf fabricant, référence du fabricant, référence constructeur,
      réf constructeur, numéro de pièce fabricant, code fabricant, referencia del fabricante, referencia fabricante,
      ref fabricante, número de pieza del fabricante, código del fabricante, código do fabricante,
      referência do fabricante, codice produttore, codice del produttore, codice costruttore,
      codice articolo del produttore, riferimento produttore, fabrikantcode, fabrikantnummer, artikelnummer fabrikant,
      tillverkarens artikelnummer, tillv art nr, producentens varenr, valmistajan tuotekoodi, kod producenta,
      symbol producenta, numer katalogowy producenta, kód výrobce, kód výrobcu, gyártói cikkszám, cod producător,
      ražotāja kods, gamintojo kodas, tootja kood, üretici kodu, код производителя, артикул производителя,
      код виробника, партномер, κωδικός κατασκευαστή, מק"ט יצרן, メーカー型番, メーカー品番, 制造商编号, 制造商零件编号,
      제조사 부품번호`,
    "labelled as a part number": `part no, part, part code, pn, model no, item model no, model name/number, model code,
      modellnummer, teilenummer, modelnummer, onderdeelnummer, numéro de modèle, numéro du modèle,
      numéro du modèle de l'article, numéro de pièce, número de modelo, número de modelo del producto, número de parte,
      número de pieza, número do modelo, numero modello, numero modello articolo, numero parte, produktové číslo,
      číslo dílu, numer części, номер модели, 型番, 製品型番, 型号, 型號, 모델번호`,
    "labelled as the model": `model, modell, modèle, modelo, modello, malli, modelis, mudel, модель, модел, μοντέλο,
      דגם, 모델명, รุ่น`,
  },
  gtin: {
    "labelled as the maker's code or the barcode": `ean, ean code, ean no, ean13, ean-13, gtin, gtin13, upc, upc code,
      isbn, isbn-13, jan, janコード, barcode, code ean, code-barres, código ean, código de barras, codice ean,
      codice a barre, kod ean, kod kreskowy, čárový kód, streepjescode, vonalkód, barkod, штрихкод, баркод, 条形码`,
  },
  brand: {
    "labelled as the brand": `brand, brand name, make, marke, markenname, marque, marca, merk, märke, varumärke, mærke,
      merke, varemerke, merkki, tuotemerkki, marka, značka, zīmols, prekės ženklas, kaubamärk, brend, blagovna znamka,
      бренд, марка, торговая марка, торгова марка, μάρκα, מותג, الماركة, العلامة التجارية, برند, ブランド, ブランド名,
      品牌, 브랜드, แบรนด์, ยี่ห้อ, thương hiệu, merek`,
    "labelled as the maker": `manufacturer, manufacturer name, manufactured by, made by, mfr, mfg, maker, vendor,
      designer, hersteller, fabricant, fabricante, produttore, fabrikant, tillverkare, producent, produsent, valmistaja,
      výrobce, výrobca, gyártó, producător, proizvođač, proizvajalec, ražotājs, gamintojas, tootja, üretici,
      производитель, виробник, производител, κατασκευαστής, יצרן, メーカー, メーカー名, 制造商, 제조사`,
  },
};

/** A label without its case, accents, spacing and punctuation, and with one spelling of "number". */
function keyOf(label: string): string {
  const words = folded(label);
  const key = /^[a-z]*$/.test(words) ? words : words.replace(/[#№]|n[°º]/g, "no").replace(/[ -/:-@[-`{-~’״]+/g, "");
  return key.replace(/(?:number|nummer|numero|num|nro?)$/, "no");
}

const LABELS = Map.groupBy(
  IDENTIFIERS.flatMap((field) =>
    Object.entries(LISTS[field]).flatMap(([cue, list]) =>
      list.split(/,\s+/).map((label) => ({ field, cue: cue as Cue, key: keyOf(label) }))
    )
  ),
  ({ key }) => key,
);

/** How a label can start: as a key does, with "number" spelt any way, or with something that `keyOf` changes. */
const OPENINGS = new Set([...LABELS.keys()].map((key) => /^[a-z]{0,4}/.exec(key.replace(/no$/, ""))![0]));
const MAY_BE_LABEL = new RegExp(
  `^(?:${[...OPENINGS].filter(Boolean).join("|")}|[a-z]{0,3}[^\\w£$€ ]|[a-z]{1,3}[ _]|[ _])`,
  "i",
);

/** What follows a shop's name in a label for its own code: "Acme No.", "Acme part number". */
const OWN_CODE = /^(?:part|stock|item|order|product|artikel|bestell|teile)?(?:no|code|id|sku|ref|pn)$/;

/** What a label may stand for. "Mfr" comes before a name or a code, so there can be two meanings. */
export function meaningsOf(label: string, shop: string): readonly Label[] {
  const mayBeOwn = label.length > shop.length && (label.charCodeAt(0) | 32) === shop.charCodeAt(0);
  if (!mayBeOwn && !MAY_BE_LABEL.test(label)) return [];
  const key = keyOf(label);
  const isOwn = shop.length > 1 && key.startsWith(shop) && OWN_CODE.test(key.slice(shop.length));
  if (isOwn) return [{ field: "sku", cue: "labelled with the shop's name" }];
  // "EAN/UPC" is two names for one field.
  const [first = [], second = []] = label.includes("/") ? label.split("/", 2).map((one) => LABELS.get(keyOf(one))) : [];
  return LABELS.get(key) ?? first.filter(({ field }) => second.some((other) => other.field === field));
}

export function isLabel(text: string): boolean {
  return meaningsOf(text, "").length > 0;
}
