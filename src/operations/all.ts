// Every operation. Its name here is its name in the library and in the OpenAPI document.
export { pauseSite, resumeSite } from "./sites/pause.ts";
export { importFeed } from "./feeds/import-file.ts";
export { getHealth } from "./health/health.ts";
export { audit } from "./log/audit.ts";
export { listRequests } from "./log/list-requests.ts";
export { listOffers } from "./offers.ts";
export { listChanges, listRecords } from "./records/export.ts";
export { findRecords, getRecord } from "./records/look-up.ts";
export { reextract } from "./records/reextract.ts";
export { refresh } from "./refresh/refresh.ts";
export * from "./review/review.ts";
export { addSite } from "./sites/add-site.ts";
export { explainUrl } from "./sites/explain-url.ts";
export { getQuality, listQuality } from "./sites/quality.ts";
export { getSite, getStatus, listSites } from "./sites/status.ts";
export { teach } from "./sites/teaching.ts";
export { addToken, listTokens, removeToken } from "./tokens.ts";
export { listWebhooks, replayWebhook } from "./webhooks/webhooks.ts";
