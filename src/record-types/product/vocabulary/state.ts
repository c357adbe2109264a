function keys(list: string): readonly string[] {
  return list.split(/\s+/);
}

/** Keys in scripts' data, the likeliest first: in lower case, without `_`, `-` or a leading "product" or "item". */
export const KEYS = {
  sku: keys("sku skucode articlenumber articleno artnr stockcode ordernumber reference code number"),
  id: keys("id ids prodid"),
  mpn: keys("mpn manufacturerpartnumber mfrpartnumber mfgpartnumber manufacturernumber manufacturersku modelnumber"),
  gtin: keys("gtin gtin13 ean ean13 upc barcode isbn"),
  brand: keys("brand brandname manufacturer manufacturername vendor make"),
  price: keys(`finalprice saleprice specialprice currentprice sellingprice offerprice displayprice priceamount price
    unitprice prices pricing priceinfo pricerange`),
  amount: keys("current now sale sales final minvariantprice minimumprice value amount gross raw min"),
  currency: keys("currency currencycode pricecurrency currencyiso"),
  availability: keys("availability stockstatus availabilitystatus inventorystatus"),
  inStock: keys("instock isinstock available isavailable availableforsale"),
  stock: keys("stockquantity inventoryquantity quantityavailable availablequantity stocklevel stockcount stock"),
  tiers: keys(`pricebreaks tierprices pricetiers tiers quantitybreaks quantitypricebreaks quantityprices volumeprices
    bulkprices breaks`),
  minQuantity: keys("minquantity minimumquantity minqty fromquantity breakquantity quantity qty from min"),
};

export const OTHER_PRODUCTS_KEY = /impression|related|recommend|similar|upsell|crosssell|breadcrumb|review/i;
