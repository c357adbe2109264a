/** The addresses of the advert's photographs. Nothing is downloaded. */
import type { Element } from "domhandler";
import type { Source } from "../../../core/records.ts";
import type { ItemRegion } from "../../../extract/region.ts";
import { isInNamed, namesOf } from "../../../parse/html/elements.ts";
import { NOT_A_PHOTO } from "../vocabulary/layout.ts";
import type { PropertyDraft } from "../weights.ts";
import { readPhoto } from "../wording.ts";

export const MAX_PHOTOS = 40;
const MAX_IMAGES = 300;
/** Lazy loaders keep the real address in the first of these, and a stand-in in `src`. */
const SOURCE_ATTRIBUTES = ["data-src", "data-lazy-src", "data-lazy", "data-original", "src"];
const PHOTO_BOX = /galler|slide|carousel|swiper|photo|lightbox|fancybox|fotorama|hero|(?:property|listing)[-_]?im/;
const PEOPLE_BOX = /agent|staff|team|negotiator|author|contact|testimonial|review/;

export function offerPhotos(draft: PropertyDraft, addresses: readonly string[], base: URL, source: Source): void {
  const imageUrls = addresses.slice(0, MAX_IMAGES).flatMap((address) => readPhoto(address, base) ?? []);
  if (imageUrls.length > 0) draft.offer({ imageUrls }, { source, text: "image addresses" }, "the advert's pictures");
}

export function galleryOf({ page, owns }: ItemRegion): string[] {
  const images = page.byTag("img").slice(0, MAX_IMAGES).filter((image) =>
    owns(image) && page.regionOf(image) === "main" && !(Number(image.attribs.width) < 100) &&
    !NOT_A_PHOTO.test(`${image.attribs.alt ?? ""} ${namesOf(image)}`) && !isInNamed(image, PEOPLE_BOX, 3)
  );
  const gallery = images.filter((image) => isInNamed(image, PHOTO_BOX, 6));
  const addressOf = ({ attribs }: Element): string =>
    SOURCE_ATTRIBUTES.map((name) => attribs[name]).find(Boolean) ?? "";
  return gallery.length > 0
    ? gallery.map(addressOf)
    : images.map(addressOf).filter((url) => /\.(?:jpe?g|webp)\b/i.test(url));
}
