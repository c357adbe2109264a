/** How adverts name the firm behind them, and how a firm is told from a person. */
import { longPattern } from "../../../core/long-pattern.ts";
import { exactly, looselyAnyOf, phrases } from "../../../parse/values/phrases.ts";

/** Comes before the advertiser's name, on its line or the line above. */
export const CREDIT = new RegExp(
  `^(?:this (?:property|home|listing) is )?${
    looselyAnyOf(
      `(?:marketed|listed|advertised|presented|offered|brokered|provided|built|developed|auctioned|managed) by,
      listing (?:provided )?(?:courtesy of|by), courtesy of, about (?:this|the) (?:agent|agency|developer|builder),
      (?:listing|selling|letting|estate|managing) agent(?=:|$), agent(?=:), advertiser(?=:|$),
      contact (?:the )?(?:agent|agency|dealer)(?=:|$),
      (?:agent|agency|dealer|broker|advertiser) (?:details|information)(?=:|$), anunciante, profesional, inserzionista,
      anbieter, aangeboden door, propos[eé] par`,
    )
  }(?![a-z]) ?:? ?`,
  "i",
);
export const CREDIT_IN_PROSE = longPattern("u")`
  \b(?:materials?|information|advertisement|particulars) (?:is |are )?(?:provided
  |supplied)(?: and maintained)? by (\p{Lu}[^.]{2,80})`;
/** How a description or a summary opens: "Acme Homes are delighted to offer", "…for sale by Acme Homes". */
export const PRESENTS =
  /^(.{3,50}?) (?:(?:are|is) (?:very )?(?:delighted|pleased|proud|excited) to|(?:proudly )?presents?) /i;
export const BY_FIRM = / (?:by|from|with) (\p{Lu}[\p{L}&' ]{2,50})(?:[.,]|$)/u;
/** A label that only a firm is given. */
export const FIRM_LABEL = exactly(`(?:listing )?(?:company|agency|brokerage|office)(?: name)?, brokered by, developer,
  (?:house)?builder, auctioneers?, organization, (?:brand|broker|branch display|developer|builder) name, branch,
  agencia, inmobiliaria, agenzia, agence, makelaar`);

export const TRADE = phrases(`estates?, agents?, agency, lettings?, sales, propert(?:y|ies), homes?, residential,
  realty, realtors?, brokers?, brokerage, auctions?, auctioneers?, surveyors?, solicitors, developments?, builders?,
  land, living, housing, rentals?, move, management, group, partners(?:hip)?, associates, international, company, co,
  ltd, limited, llp, plc, llc, inc, pty, gmbh, sons?, and, &, re/max, [a-z]{0,20}immo[a-z]{0,20}, inmo[a-z]{0,20},
  makelaa?r[a-z]{0,4}, imobili[aá]ria, fincas, agen(?:ce|cia|zia), vastgoed`);
export const LEGAL_FORM = /\b(?:ltd|limited|llp|plc|llc|inc)\b/i;

export const JOB_TITLE = phrases(`negotiator, manager, director, valuer, consultant, advis[eo]r, associate, partner,
  salesperson, realtor, administrator, co-?ordinator, executive, assistant, specialist,
  progressor, head of, mnaea, marla, mrics, frics, mipav, assocrics`);
export const HONORIFIC = /^(?:mr|mrs|ms|miss|mx|dr|herr|frau|mme|sra?)\b/i;

/** Words of `TRADE` that also join people's names or are surnames, and so are no sign of a firm by themselves. */
export const ALSO_PERSONAL = / (?:and|&|land|sales|son)(?= |$)/gi;
/** Follows a firm's name where a page gives it in full. */
export const FIRM_ENDING =
  /^,? (?:ltd|limited|llp|& co|estates|(?:estate|letting) agen(?:ts|cy)|lettings|real estate)\b/i;

/** Stands where a name would, and is not one. */
export const NOT_A_NAME = phrases(`by$, whatsapp, ^visit, ^see, website, private, owner, landlord, particular,
  privat[eo]?, contact, email, e-mail, phone, logo, continue, close, send, submit, next, back, details, profile,
  request, enquire, more, view, share, save, unknown, null, n/a, for sale, to rent, to let, bed(?:room)?s?`);

/** A trade with no name to it: "Estate Agents", "Our Agent". */
export const NO_ONE = exactly(
  `(?:the |our |all |local |super )?(?:real )?(?:estate |letting |listing )?` +
    `(?:agents?|agency|brokers?|developers?|builders?)`,
);
/** A part of a firm, which its own site names alone: "Thame Sales". */
export const DEPARTMENT =
  /\b(?:sales|lettings|office|branch|team|department)$|^(?:find|meet|see|other|estate agents? in)\b/i;

/** The class of the box that presents the advertiser, and the path of its page on a portal. */
export const AGENT_BOX = /agen(?:t|c)|broker|branch|advertiser|dealer|anunciante|makelaar/;
export const AGENT_PAGE = longPattern("i")`
  \/(?:[a-z-]{0,15}(?:agents?|agenc(?:y|ies|es?)|brokers?)\/|pro\/|(?:inmobiliarias?|agenzie|makelaars?
  |anbieter)[/-])[^/]`;

/** A site that carries other firms' adverts invites them. */
export const PORTAL = phrases(`find (?:estate )?agents, agent directory, by (?:a )?private (?:landlord|seller),
  (?:place|post) (?:an? |your |free )?(?:ad|advert|classified|property|listing), advertise (?:with us|your property),
  publica(?:r)? (?:tu )?anuncio, pubblica annuncio, d[eé]poser une annonce, inserieren`);

export const PORTAL_HINT = phrases(`find (?:an? )?(?:estate )?(?:agent|realtor),
  (?:call|email|contact|message) (?:the )?(?:agent|dealer|advertiser), (?:agent|advertiser) (?:log in|sign in),
  sold (?:house )?prices, list your property, profesional, anunciante, inserzionista, anbieter`);

/** Words around a branch's own address. */
export const BRANCH = phrases(`offices?, branch, marketed by, listed by, agents?, agency, lettings, estates, tel,
  telephone, contact, visit us, find us, registered, ltd, limited, llp, solicitors?, auctioneers?, venue`);

export const OFFICE_LINE = phrases("office, branch, company, brokerage, main, switchboard, sales cent(?:re|er)");
export const PERSONAL_LINE = phrases("direct, ddi, dd, agent phone, mobile, mob, cell, whatsapp, text");
