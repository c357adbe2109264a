import assert from "node:assert/strict";
import { isGoogleProperty } from "../../src/net/google.ts";

Deno.test("Google's services, country domains, top-level domains and hosting are its properties", () => {
  const hosts = "google.com WWW.Google.com. maps.google.co.uk google.de google.com.br google.cat blog.google " +
    "forms.gle youtu.be m.youtube.com g.page shop.blogspot.com shop.blogspot.co.uk a.web.app storage.googleapis.com";
  assert.deepEqual(hosts.split(" ").filter((host) => !isGoogleProperty(host, [])), []);
});

Deno.test("names that only look like them are not", () => {
  const hosts = "notgoogle.com google.example.com google.shop.de google.com.example.org big.co myweb.app " +
    "googleplumbing.co.uk 127.0.0.1 [::1] localhost";
  assert.deepEqual(hosts.split(" ").filter((host) => isGoogleProperty(host, [])), []);
});

Deno.test("the operator's own additions cover subdomains", () => {
  assert.ok(isGoogleProperty("a.extra.test", ["Extra.test"]));
  assert.ok(!isGoogleProperty("anextra.test", ["extra.test"]));
});
