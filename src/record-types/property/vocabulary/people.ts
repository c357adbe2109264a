/** The words for a firm, its staff and its branch. */
import { exactly, phrases } from "../../../parse/values/phrases.ts";

/** A label that only a firm is given. */
export const FIRM_LABEL = exactly(`(?:listing )?(?:company|agency|brokerage|office)(?: name)?, brokered by, developer,
  (?:house)?builder, auctioneers?, organization, (?:brand|broker|branch display|developer|builder) name, branch,
  agencia, inmobiliaria, agenzia, agence, makelaar`);

export const TRADE = phrases(`estates?, agents?, agency, lettings?, sales, propert(?:y|ies), homes?, residential,
  realty, realtors?, brokers?, brokerage, auctions?, auctioneers?, surveyors?, solicitors, developments?, builders?,
  land, living, housing, rentals?, move, management, group, partners(?:hip)?, associates, international, company, co,
  ltd, limited, llp, plc, llc, inc, pty, gmbh, sons?, and, &, re/max, [a-z]{0,20}immo[a-z]{0,20}, inmo[a-z]{0,20},
  makelaa?r[a-z]{0,4}, imobili[aá]ria, fincas, agen(?:ce|cia|zia), vastgoed`);

export const JOB_TITLE = phrases(`negotiator, manager, director, valuer, consultant, advis[eo]r, associate, partner,
  salesperson, realtor, administrator, co-?ordinator, executive, assistant, specialist,
  progressor, head of, mnaea, marla, mrics, frics, mipav, assocrics`);

/** Words around a branch's own address. */
export const BRANCH = phrases(`offices?, branch, marketed by, listed by, agents?, agency, lettings, estates, tel,
  telephone, contact, visit us, find us, registered, ltd, limited, llp, solicitors?, auctioneers?, venue`);
