import assert from "node:assert/strict";
import * as fc from "fast-check";
import { forbiddenReason, isLoginUrl } from "../../src/parse/urls/forbidden-links.ts";

const at = (path: string) => new URL(path, "https://shop.example");
const list = (paths: string) => paths.trim().split(/\s+/);

function assertReason(reason: string | undefined, paths: string) {
  assert.deepEqual(list(paths).filter((path) => forbiddenReason(at(path)) !== reason), []);
}

Deno.test("links that log in or out, or lead to an account, are forbidden", () => {
  assertReason(
    "login",
    `/login /Log-In/ /users/sign_out /logout.php /LOGIN.aspx;jsessionid=1 /%6cogout /en-gb/account /my-account/orders
    /register /admin/ /blog/wp-login.php /wp-admin/edit.php /customer/account/login/ /c/portal/logout /trade-login
    /index.php?route=account/login /ucp.php?mode=logout /?mylogout= /index.php?controller=authentication
    /index.php?main_page=logoff /account_edit.php /de/abmelden /fr/déconnexion /iniciar-sesion /mijn-account
    https://login.shop.example/ /authorize?client_id=1&redirect_uri=x`,
  );
});

Deno.test("links that act are forbidden", () => {
  assertReason(
    "action",
    `/?add-to-cart=7 /product/bolt?add_to_wishlist=7 /en/basket /order/basket /myshop/cart /garden/basket.php /garden/basket/add /garden/checkout
    /index.php?route=main/cart /cart /basket/ /bag /shop/cart /cart/add?id=1 /cart/123:1
    /checkout/cart/add/uenc/x/product/7 /catalog/product_compare/add/product/7 /products/7/add-to-basket
    /products/cart/add /AddToCart.aspx?id=7 /shopping_cart.php /cart_add.php /s/Site/Cart-AddProduct?pid=7
    /index.php?route=checkout/cart/add /index.php?action=buy_now&products_id=7 /c/?action=ADD2BASKET&id=7
    /index.php?fnc=tobasket /p/7?action=add /p/7?_wpnonce=abc /post?replytocom=4 /newsletter/unsubscribe
    /items/7/delete /warenkorb /fr/panier /carrito /carrello /winkelwagen /koszyk /compare /wishlist`,
  );
});

Deno.test("links with a preview, nonce or token are forbidden, and so are orders to a script", () => {
  assertReason(
    "action",
    `/page/?preview_id=2&preview_nonce=9f&preview=true /?p=7&preview=true /?preview /?elementor-preview=7
    /p/7?preview_theme_id=1 /p/7?token=abc /p/7?a=1&amp;Access_Token=abc /p/7?securityToken=a /p/7?_ajax_nonce=a
    /p/7?signature=a /preview/1042 /offer/token/9f3a1c77d2ab /index.php?main_page=product_info&action=notify
    /index.php?action=notify_remove&products_id=7 /index.php?main_page=redirect&action=product&products_id=7
    /?action=yith-woocompare-view-table /p/7?do=like /p/7?task=saveProperty /p/7?action=setCurrency`,
  );
  assertReason(
    undefined,
    `/products/trolley-token /products/preview-monitor /token/brass-25mm /search?q=token /list?pageToken=Cg4
    /list?next_page_token=Cg4 /p/7?preview=false /index.php?action=view&id=7 /index.php?action=product&id=7
    /index.php?action=detail&pid=7 /index.php?action=view_set&id=7 /?task=product.show&id=7 /p/7?key=M8
    /p/7?variant=3 /list?page=report /index.php?main_page=product_info&products_id=7 /p/7?action=settings`,
  );
});

Deno.test("files that are not pages are forbidden", () => {
  assertReason("media", "/a.JPG /a.webp?w=9 /a.pdf /a.tar.gz /a.css /a.png;v=1 /_next/image?url=%2Fa.jpg&w=9");
});

Deno.test("pages that only sound like one of those are fetched", () => {
  assertReason(
    undefined,
    `/ /products/shopping-cart /p/folding-shopping-cart-123 /category/baskets /category/basket /product/cart
    /collections/garden/products/basket /products/cash-register /products/add-to-cart-button /luggage/bag /garden/basket /en/garden/basket/
    /golf/cart.html /garden/basket/wicker
    /blog/login-security /blog/secure-login /services/accounts /services/admin /compare/a-vs-b /cartridges /buy
    /search?q=login /search?action=buy /search?view=grid /p/bolt-1.5 /p/jpg /sitemap.xml.gz /urls.txt
    /a/a /a/b/a/b /2011/11/11/post /search/0/0/0/oxford https://auth.co.uk/ https://www.okta.com/`,
  );
});

Deno.test("a link's text forbids it, unless it plainly opens a product", () => {
  for (
    const [path, text, reason] of [
      ["/go/7", "Add to basket", "action"],
      ["/acme/basket", "Basket (2)", "action"],
      ["/garden/basket", "Basket", undefined],
      ["/product/bolt?qty=1", "ADD TO CART", "action"],
      ["/product/7/buy", "In den Warenkorb", "action"],
      ["/mail-settings", "Unsubscribe", "action"],
      ["/trade-portal", "Sign in", "login"],
      ["/product/bolt?x", "Se déconnecter", "login"],
      ["/product/bolt", "Add to basket", undefined],
      ["/product.php?id=7", "Add to basket", undefined],
      ["/index.php?route=product/product&product_id=7", "Buy now", undefined],
      ["/m8-bolt", "Añadir al carrito", undefined],
      ["/7", "Shopping cart", undefined],
      ["/7", "How to log in safely", undefined],
    ]
  ) assert.equal(forbiddenReason(at(path!), text), reason, `${path} ${text}`);
});

Deno.test("any run of segments three times over is a repeating path", async () => {
  const segments = (minLength: number) => fc.array(fc.stringMatching(/^x[a-z]{1,4}$/), { minLength, maxLength: 5 });
  await fc.assert(
    fc.property(segments(0), segments(1), segments(0), (start, run, end) => {
      assert.equal(forbiddenReason(at([...start, ...run, ...run, ...run, ...end].join("/"))), "repeating-path");
    }),
    { seed: 1 },
  );
  assertReason("repeating-path", "/a/a/a /a/b/a/b/a/b /en/en/en");
});

Deno.test("a redirect target is a login only when it clearly is", () => {
  const logins = `/login?next=/p /account/login /users/sign_in /blog/wp-login.php /password /de/anmelden
    /customer/account/login/referer/x/ /index.php?route=account/login /sso?SAMLRequest=x https://sso.shop.example/
    https://accounts.google.com/x https://acme.okta.com/ https://acme.cloudflareaccess.com/x`;
  const others = `/ /account /register /logout /cart /admin /products/login /tag/login /blog/login-security
    /products/password /?from=login /authors https://login.gov/ https://www.okta.com/
    /authorize?client_id=1&redirect_uri=x&prompt=none`;
  assert.deepEqual(list(`${logins} ${others}`).filter((path) => isLoginUrl(at(path))), list(logins));
});
