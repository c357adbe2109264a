// Users' databases hold these digests, as format 1 wrote them. A change here would void their rejections and takedowns.
import assert from "node:assert/strict";
import { readStreetAddress } from "../../src/parse/values/street-address-v1.ts";
import { suggestionId } from "../../src/records/suggestion-id-v1.ts";
import {
  addressFingerprints,
  advertFingerprints,
  digestOf,
  keyFingerprint,
  photoFingerprints,
  probeOf,
  urlFingerprint,
} from "../../src/registers/takedowns/fingerprints-v1.ts";

const SUGGESTIONS = [
  ["business", "name", "The Willow Hair Co. Ltd.", "9b564f37fb464bfc"],
  ["business", "name", "Café d'Or and Sons, L.L.C.", "039e9971f9a50afd"],
  ["business", "phones", "+441134960123", "1c7f6f1cda95dc35"],
  ["business", "emails", "Hello@Willow.example", "62bb42d8fe052d33"],
  ["business", "address", "12 Mill Road, Leeds LS1 4AP", "e6f03f6da9d9f41a"],
  ["business", "postcode", "LS1 4AP", "21d03e896599e289"],
  ["business", "postcode", "94110-1234", "c7ea3c0b242fd3b1"],
  ["business", "hours", { "mon": ["09:00-12:00", "13:00-17:00"], "sun": [] }, "7365b9ec0c324a84"],
  ["business", "services", { "name": "Ladies' Cuts & Colours" }, "a25ee8a4a08c6ace"],
  ["business", "services", { "name": "Dry cut", "price": "18.00", "currency": "GBP" }, "48552a9bdce70e18"],
  ["product", "price", "4.20", "43afc1595d2c6576"],
  ["product", "gtin", "4006381333931", "78da95f863ea3ab9"],
  ["product", "delivery", { "minDays": 2, "maxDays": 3, "text": "2-3 days" }, "acda2c243f2c507c"],
  ["product", "priceBreaks", [{ "minQuantity": 10, "price": "3.90" }], "b3a7ca52d69b0fa5"],
  ["product", "priceIncludesTax", true, "448ffbc3f0b78d37"],
  ["property", "advertiser", "Fenside Estate Agents Ltd", "54b676fd20537524"],
  ["property", "imageUrls", ["https://a.example/1.jpg"], "580c9c0e60ea355e"],
  ["property", "bedrooms", 3, "887caa53f45fcd21"],
  ["heading", "text", "Hello, World", "d739291325386917"],
];

const ADDRESSES = [
  ["12 Mill Road, Ely CB7 4AA", "vj-_Cc1-mvGNdTPBoUTGbn", "QI7pw-CsXkTqHH6ZJ39RfS"],
  ["12 mill rd ely cb74aa", "vj-_Cc1-mvGNdTPBoUTGbn", "QI7pw-CsXkTqHH6ZJ39RfS"],
  ["Flat 2, 12 a Saint John's Street, Romsey, Cambridge", "93rzkJsdO349x0ACuPz99_", "fVapVM-oxrz4Hk35yaNHxc"],
  ["Rose Cottage, Mill Hill Road, Little Downham, CB6", "y_UAFAyybwptw2RtOTDO05", "K0QEqSQljFrTkz8PGpzqKe"],
  ["Manor Farm, Soham", "xi4YDiBXrwSqtgL9lvW98P", "nXanCElwQhUL6gPfaIcQea"],
  ["No. 7 High Street North, Dunstable LU6 1HX", "ssRI8x8Ut_wz6Z3Vl2Lfi2", "l5v5p_VZFQI7hoDwzvblgn"],
  ["12, Broadway, Café Quarter, London N1C 4AG", "3lNhBqJJnRAw7VwMzk0uR3", "BwyB-lNId6yV6AHZrco--q"],
  ["500 Main Street, Reno, NV 89501", "lDLTC1tz88sPXhn_ojMGCF", "TxNWgGw-9wRxzQi9kO8s3M"],
  ["Hauptstraße 5, 10115 Berlin", "Dx19SDDpikoH8JB2BvDgjf", "WLDi-hNfKa0Ud7QnKyWQ8s"],
];

const ADVERT = {
  "type": "property",
  "site": "a.example",
  "key": "FE1",
  "urls": ["http://www.a.example/homes/1/?ref=2"],
  "data": {
    "address": "12 Mill Road, Ely",
    "postcode": "CB7",
    "transaction": "sale",
    "propertyType": "house",
    "bedrooms": 3,
    "price": "250000",
    "imageUrls": ["https://cdn.a.example/1.jpg?w=800&id=5", "https://cdn.a.example/2.jpg"],
  },
};

Deno.test("a suggestion's id is what format 1 stored", () => {
  for (const [type, field, value, id] of SUGGESTIONS) {
    assert.equal(suggestionId({ type, site: "a.example", key: "k" }, field, value), id, `${type} ${field}`);
  }
});

Deno.test("an address's fingerprints are what format 1 stored and looked up", () => {
  for (const [address, ...digests] of ADDRESSES) {
    const onEachSide = ["stored", "lookup"].map((side) =>
      addressFingerprints(readStreetAddress(address), side).join("\n")
    );
    assert.deepEqual(onEachSide.map(digestOf), digests, address);
  }
});

Deno.test("an advert's fingerprints are what format 1 stored and looked up", () => {
  assert.deepEqual([keyFingerprint(ADVERT), urlFingerprint(ADVERT.urls[0])].map(digestOf), [
    "in_mCtCzynKxIBe13vVI-j",
    "J1KgX60sS4UVZ4Vu5Tej21",
  ]);
  assert.deepEqual(advertFingerprints(ADVERT, "stored").map(digestOf), [
    "dbsHfPXgBYWNbeJ0TDMsWI",
    "pet0D3fZ5aN7tvN_AUhiIn",
    "Mc247VO-_V8WjvCL9UZMyq",
    "kaxdpPp61e6hfByVPtYm9g",
    "uYvEiM6Unf5k-VRi_Cq3zv",
  ]);
  assert.deepEqual(photoFingerprints(ADVERT, "stored").flat().map(digestOf), [
    "M33nU5bDrHg8Ip6VokU9ox",
    "HPq3BO_3GpHhln-zURzjXG",
    "6mSfWRkJs1c2osL0IIXQy4",
    "ojoFmFC5f42Wd0uJaG-0dE",
  ]);
  assert.equal(digestOf(JSON.stringify(probeOf(ADVERT))), "c1FkImEpJEqGbZkiWKAp8e");
});
