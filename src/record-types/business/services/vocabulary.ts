import { anyOf, phrases } from "../../../parse/values/phrases.ts";
import { isStockPage } from "../wording.ts";

const KINDS = anyOf(`services?, treatments?, therapies, procedures, practice areas?,
  areas of (?:practice|law|expertise), expertise, special(?:i?ties|isms), solutions, classes, courses, programs,
  programmes, lessons, packages, repairs, capabilities, leistungen, prestations, servicios, servizi, diensten`);

const WHAT_WE_DO = anyOf(`what we (?:do|offer|treat), how (?:we can|can we) help(?: you)?,
  we (?:offer|provide|specialise in|specialize in)`);

/** A menu entry or a heading over a list of services. */
export const SERVICES_HEADING = new RegExp(
  `^(?!customer|terms|why|about|request|schedule|book|emergency)(?:[\\p{L}&'’-]{1,20} ){0,4}${KINDS}` +
    `(?: (?:we (?:offer|provide)|offered|provided|includes?|menu|list|(?:&|and) \\w+))?\\W{0,3}$|` +
    `^${WHAT_WE_DO}\\W{0,3}$`,
  "iu",
);

/** A folder whose pages are each a service. */
export const SERVICES_FOLDER = new RegExp(
  `/(?:[a-z]{1,20}-){0,2}(?:${KINDS.replaceAll(" ", "-")}|what-we-do)/[^/]`,
  "i",
);

/** A menu entry or a folder whose children are places, people, posts or goods. */
export const OTHER_SECTION = phrases(`about, (?<!practice.)areas?(?!.of), locations?, cities, towns, blog, news,
  articles?, posts?, category, tag, team, staff, gallery, portfolio, projects, resources, shop, products?, collections,
  brands, careers, offers, savings, patients?, \\b20\\d\\d\\b`);

const WORK_STEM = anyOf(`repair, install, replac, maint[ae], servic, clean, wash, remov, inspect, test, fitting, refurb,
  restor, renovat, remodel, conver[st]ion, extension, construction, design, build, paint, decorat, plaster, roof,
  gutter, plumb, heat, cooling, air condition, boiler, furnace, drain, sewer, leak, electric, wiring, rewir, lighting,
  floor, tiling, carpentry, joinery, glazing, window, kitchen, bathroom, insulat, landscap, garden, lawn, tree, fenc,
  paving, driveway, patio, deck, siding, waterproof, pest, termite, rodent, control, lock, alarm, moving, storage, hire,
  rental, towing, detailing, valet, brake, tyre, tire, exhaust, transmission, oil change, mots?\\b, diagnos,
  tun(?:e|ing), alignment, dent[aiu], implant, crown, veneer, whiten, orthodont, braces, filling, root canal, hygien,
  surg, therap, treatment, physio, chiropract, osteopath, acupunct, massage, facial, wax, manicure, pedicure, nail,
  lash, brow, hair, colou?ring, laser, botox, vaccin, groom, boarding, day ?care, care\\b, exam, counsel, coaching,
  training, tuition, lesson, class, yoga, pilates, law\\b, litigat, conveyanc, probate, wills?\\b, divorce, immigration,
  injury, defen[cs]e, bankruptcy, dispute, planning, account(?:ing|ancy|s), bookkeep, payroll, tax, audit, insurance,
  mortgage, consult, survey, valuation, management, marketing, print, photograph, cater, wedding, alteration`);

/** Words for work done, across the common trades and professions. Each may take an ending. */
export const WORK = new RegExp(`\\b${WORK_STEM}`, "i");

const FIRST_WORD_OF_A_PHRASE = anyOf(`read, learn, view, see, find, click, call(?![ -]?out), book, get, request,
  schedule, order, buy, add, send, submit, follow, share, skip, toggle, go, join, leave, write, download, subscribe,
  pay, apply, make(?![ -]up), ask, explore, discover, check(?![ -]up), visit, e-?mail, tel, phone, fax, we, you, your,
  it, this, how, what, when, where, who, why, from, only, just, was, now, save, over, being, having, providing,
  performing, print, up to, fully, licensed, friendly, no, total, subtotal, price, cost, vat, deposit, minimum, per,
  each, starting, and, or, for, includ\\w+, free$, poa$, most popular`);

const SMALL_PRINT = anyOf(`(?:service|coverage) areas?, areas (?:we|served|covered), guaranteed?, warranty, years,
  reviews?, tips, guide, faqs?, blog, gallery, estimates?, quotes?, appointments?, log ?in, portal, forms?, sheets?,
  links?, savings, offers?, all about, subsidy, rebates?, financing, of service, off(?![ -]peak), discount, shipping, postage,
  (?:mon|tues|wednes|thurs|fri|satur|sun)days?`);

/** Calls to action, boasts and small print. */
const NOT_A_SERVICE = new RegExp(
  `^${FIRST_WORD_OF_A_PHRASE}\\b|` +
    `\\b${SMALL_PRINT}\\b|[?!@©|]|\\d{4}|, [A-Z]{2}$`,
  "i",
);

const MAX_LENGTH = 60;
const MAX_WORDS = 7;

/** The words without bullets, arrows and leader dots, if they can name a service. */
export function cleanServiceName(written: string): string | undefined {
  if (written.length > 3 * MAX_LENGTH) return undefined;
  const name = written.replace(/^(?:\d{1,3}[.)] )?[^\p{L}\d]*/u, "").replace(/[^\p{L}\d)]+$/u, "");
  const isName = name.length <= MAX_LENGTH && /\p{L}{3}|\p{Lu}{2}/u.test(name) && name.split(" ").length <= MAX_WORDS &&
    !/\p{Sc}|\p{Ll}{3}\. /u.test(name) && !isStockPage(name) && !NOT_A_SERVICE.test(name);
  return isName ? name : undefined;
}

/** What follows a dash is a description, unless it tells two entries apart: "Gents cut - dry" and "Gents cut - wet". */
export function namesAmong(entries: readonly string[]): (string | undefined)[] {
  const stems = entries.map((words) => cleanServiceName(words.split(/ [-–—|] |: /)[0]));
  const wholes = entries.map((words, at) => cleanServiceName(words) ?? stems[at]);
  return stems.map((stem, at) =>
    stems.some((other, index) => stem && other === stem && wholes[index] !== wholes[at]) ? wholes[at] : stem
  );
}
