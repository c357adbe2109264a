import { folded } from "../values/text.ts";
import { wordSet } from "./url-parts.ts";

// Every word here is squashed, so that `sign-in`, `Sign_In` and "Sign in" are one entry.

export function squashed(text: string): string {
  return /^[a-z0-9]*$/.test(text) ? text : folded(text).replace(/[^a-z0-9]+/g, "");
}

export const LOG_IN = wordSet(`
  login logon signin signon wplogin userlogin customerlogin memberlogin clientlogin accountlogin loginpage loginform
  loginshow servicelogin einloggen kundenlogin seconnecter authentification iniciarsesion iniciosesion iniciarsessao
  accedi inloggen zaloguj zalogujsie logowanie loggain logind logginn`);

export const LOG_OUT = wordSet(`
  logout logoff signout signoff mylogout customerlogout userlogout loginlogout abmelden ausloggen deconnexion
  sedeconnecter cerrarsesion terminarsessao disconnetti esci uitloggen afmelden wyloguj wylogujsie loggaut logud
  loggut`);

export const ACCOUNT = wordSet(`
  myaccount youraccount accountshow customeraccount createaccount createanaccount accountregister signup lostpassword
  forgotpassword forgottenpassword passwordforgotten resetpassword passwordreset forgotyourpassword lostyourpassword
  wpadmin wpsignup wpregister meinkonto kundenkonto registrieren moncompte creeruncompte micuenta registrarse
  minhaconta ilmioaccount mioaccount registrati mijnaccount registreren mojekonto rejestracja mittkonto`);

/** An account page, unless it stands where products or articles do. */
export const ACCOUNT_NOUNS = wordSet(`
  account admin administrator register registration auth oauth oauth2 sso saml konto anmelden anmeldung compte
  connexion inscription cuenta registro aanmelden`);

/** The basket or its like, unless it stands where products or articles do. */
export const BASKET_NOUNS = wordSet(`
  cart basket shoppingcart shoppingbasket checkout checkouts wishlist warenkorb merkzettel merkliste wunschliste
  wunschzettel panier carrito cesta carrello carrinho winkelwagen winkelmand winkelmandje verlanglijst koszyk varukorg
  handlekurv`);

/** Those of them that are also things to buy: `/garden/basket`. */
export const BASKET_GOODS = wordSet("cart basket panier carrito cesta carrello carrinho koszyk");

/** What stands before a shop's own basket, besides the shop's front door: `/order/basket`. */
export const BASKET_PARENTS = wordSet(`
  index my user users customer customers member members order orders ordering secure shopping ecommerce commerce
  webshop eshop onlineshop onlinestore storefront ajax api app page pages view show buy trade b2b sales`);

/** The basket or its like only when it is the whole path: `/bag`, but not `/luggage/bag`. */
export const ROOT_BASKET_NOUNS = wordSet(`
  bag shoppingbag trolley compare favourites favorites kasse kassa commande kurv`);

export const VERBS = wordSet(`
  add addproduct additem remove delete del destroy update clear empty change edit vote subscribe buy`);

const LIST =
  "(?:my|your|shopping)?(?:cart|basket|bag|trolley|wishlist|compare|comparison|favou?rites?|quote|shortlist)";
const ENGLISH_COMMAND = new RegExp(
  `^(?:(?:ajax)?(?:add|remove|delete|move|save)(?:item|product)?(?:to|2|from)?${LIST}` +
    `|(?:view|show|my|your|empty|clear|update|goto|to)(?:shopping)?(?:cart|basket|wishlist)` +
    `|(?:cart|basket|wishlist|compare)(?:add|remove|delete|update|show)(?:product|item)?)\\d*$`,
);
/** Listings often put these on a link that only opens the product. */
export const BUY_COMMANDS = wordSet(`
  addtocart addtobasket addtobag addtotrolley buynow indenwarenkorb ajouteraupanier anadiralcarrito agregaralcarrito
  anadiralacesta adicionaraocarrinho aggiungialcarrello inwinkelwagen inwinkelmand toevoegenaanwinkelwagen
  dodajdokoszyka dokoszyka laggivarukorg laggivarukorgen`);
const COMMANDS = wordSet(`
  unsubscribe removeitem undoitem deleteitem deleteaccount productcompare productscompare productscomparison
  proceedtocheckout gotocheckout checkoutshipping onestepcheckout saveproperty yithwoocompareaddproduct
  zumwarenkorb zurkasse aufdenmerkzettel aufdiemerkliste aufdiewunschliste abbestellen ajoutpanier monpanier
  voirlepanier sedesabonner sedesinscrire desinscription finalizarcompra darsedebaja disiscriviti afrekenen
  uitschrijven`);

/** A command wherever it stands: in a path, in a query or on a link. */
export function isCommand(word: string): boolean {
  return BUY_COMMANDS.has(word) || COMMANDS.has(word) || ENGLISH_COMMAND.test(word);
}

/** A command when it is all that a link says. */
export const LINK_COMMANDS = wordSet(`
  checkout delete remove loschen entfernen supprimer eliminar elimina rimuovi verwijderen usun`);

/** Parameters that exist to guard, or to carry out, a change. */
export const ACTION_PARAMETERS = wordSet(`
  nonce wpnonce csrf csrftoken xsrftoken formkey authenticitytoken sesskey replytocom add remove delete`);

/** Parameters whose value does a path's work: `index.php?route=checkout/cart`. */
export const ROUTING_PARAMETERS = wordSet(`
  action act do task cmd op mode func fnc cl route controller mainpage page view dispatch wcajax`);
