import { wordSet } from "../../parse/urls/url-parts.ts";
import { anyOf, phrases } from "../../parse/values/phrases.ts";
import { STREET_WORDS } from "../../parse/values/streets.ts";

/** Introduces whoever made or hosts the site. */
export const CREDIT = phrases(`(?:designed|developed|powered|hosted|created|site (?:built|maintained|managed|made)) by,
  (?:web ?site|site|design|development|marketing|seo|theme|template|photos?|photography|hosting) by,
  web ?design(?:ers?)?, website design, webmaster(?!@)`);

/** Bodies whose details a business gives for complaints and emergencies. */
export const OUTSIDE_BODY = phrases(`ombudsman, information commissioner['’]?s?, regulation authority,
  conduct authority, (?:dental|medical|optical|osteopathic) council, quality commission, complaints service,
  trading standards, citizens advice, national grid, gas emergency (?:service|number|line),
  nhs (?:direct|111|england|24), samaritans, poison control, crisis (?:line|lifeline), department of,
  our (?:supplier|partner)s?, manufacturer,
  (?:emergenc(?:y|ies)|out of hours)(?: \\w+){1,3} (?:seen|covered|provided|handled) by(?! our| us| the| one| an? )`);

export const QUOTING_CLASS = /testimonial|review-(?:item|text|card|content|body)|comment-(?:body|content|list)/;
export const POST_CLASS = /\b(?:entry|post|blog)-(?:content|body)/;
export const POST_PATH = /(?:blogs?|news|articles?|posts?)\/[^/]|\/(?:19|20)\d\d\/\d\d\//i;

/** A line for one purpose, which is not the main number. */
export const SIDE_LINE = phrases(`emergenc(?:y|ies), out of hours, after.hours, accounts, billing, careers, press,
  media, text, sms, tty, tdd, pager, home, evenings?, direct, international, overseas`);

/** What a page is called on any site. None of these is a business's name or one of its services. */
export const STOCK_PAGE = anyOf(`home(?: ?page)?, main(?: page| menu)?, index, default, untitled(?: document| page)?,
  welcome(?: to (?:our|my) .{1,15})?, start(?:seite)?, willkommen, accueil, inicio, welkom, kontakt, impressum,
  about(?: .{1,30})?, contact(?:s|ing)?(?: .{1,30})?, get in touch, (?:how to )?find us, visit(?: us)?,
  (?:our )?locations?, (?:maps?|hours|locations?) (?:&|and) \\w+, (?:driving )?directions, maps?,
  (?:opening |business |office |store )?(?:hours|times), (?:our |the |latest )?(?:blog|news)(?: .{1,12})?, articles?,
  (?:\\w+ )?galler(?:y|ies), photos?, videos?, portfolio, (?:our |recent )?(?:work|projects), case studies,
  (?:\\w+ )?(?:testimonials?|reviews?), feedback, faq['’]?s?, frequently asked questions, help, support, resources,
  (?:useful |quick )?links, careers?, jobs?, vacancies, employment,
  (?:our |the |meet )(?:the |our )?(?:team|staff|story|people), team, staff, history, who we are, why .{1,30},
  meet .{1,30}, (?:our |all |other |more )?(?:services?|products?|treatments), what we do,
  (?:our )?(?:prices?|pricing|rates|fees)(?: list)?, (?:our )?menus?, shop, store, (?:shopping )?(?:cart|basket),
  checkout, (?:my )?account, (?:\\w+ )?log ?(?:in|out), sign (?:in|up), register, search, site ?map,
  (?:privacy|cookies?|terms|legal|accessibility|copyright|disclaimer)(?: .{1,25})?, .{1,25} policy, enquir(?:y|ies),
  (?:special |current )?(?:offers?|specials|promotions?|deals), coupons, financ(?:e|ing),
  gift (?:cards?|vouchers?|certificates?), events?, tags, (?:our )?partners, overview, more, back, top, close, next,
  previous, (?:page )?not found, error, 404, thank you, customer (?:services?|care), facebook, twitter, instagram,
  linkedin, youtube, pinterest, google\\+?, yelp, tiktok, rss, (?:site |company |header |footer |main )?logo, image,
  banner, header, my (?:site|website|blog)(?: \\d+)?, mysite, wordpress, all rights reserved`);

/** A business's address may name a building or an estate in place of a street. */
export const STREET_TYPE = anyOf(`${STREET_WORDS}, sq, estate, yard, house, farm, centre, center, mill,
  \\p{L}{2,20}str`);

export const PREMISES = anyOf("units?, suite, ste, flat, floor, studio, shop, p\\.? ?o\\.? box, box");

const mailbox = (list: string): RegExp => new RegExp(`^${anyOf(list)}@`);

export const FRONT_DESK = mailbox(`info, information, hello, hi, contact(?:us)?, [ei]nquir(?:y|ies), office, mail,
  reception, admin, sales, bookings?, service`);
export const BACK_OFFICE = mailbox(`webmaster, privacy, dpo, gdpr, jobs, careers, recruitment, hr, press, media,
  accounts, billing, complaints, abuse`);

const SAMPLE_MAILBOX = anyOf(`no-?reply, you, your-?(?:name|email), name, user(?:name)?, someone, example,
  email(?=@example), filler, john\\.?doe`);

const SAMPLE_HOST = anyOf(`(?:your|my)-?(?:domain|site|website|company|email)\\.[a-z.]+,
  (?:domain|address|company|website|mailservice)\\.com`);

/** Left in by a template, or shown in a form as an example. */
export const PLACEHOLDER_EMAIL = new RegExp(`^${SAMPLE_MAILBOX}@|@${SAMPLE_HOST}$`);

const TYPE_ENDING = anyOf(`Organization, Business, Corporation, Store, Shop, Restaurant, Salon, Contractor, Agency,
  Clinic, Dentist, Plumber, Electrician, Attorney, Physician, Locksmith,
  (?:Legal|Professional|Accounting|Financial|Emergency)Service, Bakery, BarOrPub, Brewery, Distillery, Winery,
  Establishment, Hotel, Motel, Hostel, BedAndBreakfast, Campground, Resort, Auto(?:Dealer|Repair|Rental|Wash),
  Motorcycle(?:Dealer|Repair), DaySpa, HealthClub, ExerciseGym, Parlor, HousePainter, MovingCompany, RealEstateAgent,
  Notary, Optician, Pharmacy, VeterinaryCare, Florist, ChildCare, DryCleaningOrLaundry, SelfStorage`);

/** How the names of schema.org's business types end. Any other type counts if it has an address, a phone or hours. */
export const BUSINESS_TYPE = new RegExp(`${TYPE_ENDING}$`, "i");

/** What a business calls its premises, when it has several. */
export const BRANCH_WORDS = wordSet(
  `branches locations practices surgeries clinics salons stores shops offices showrooms
  studios centres centers restaurants cafes gyms clubs garages depots nurseries venues filialen standorte agences`,
);

/** Whether a part of a path, such as `our-salons` or `branch`, is a folder of branches. */
export function namesBranches(segment: string): boolean {
  const word = segment.toLowerCase().replace(/^our[-_]?/, "");
  return BRANCH_WORDS.has(word) || /^(?:branch|location|find-us|contact(?:-us)?)$/.test(word);
}
