// Every operation. Its name here is its name in the library and in the OpenAPI document.
export { pauseSite, resumeSite } from "./sites/pause.ts";
