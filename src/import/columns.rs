//! The headings by which each kind of file names its fields.

use super::Kind;
use crate::domain::{Currency, words};

/// A field, and its headings from the most to the least telling. Its own name comes before them all.
type Column = (&'static str, &'static str);

const COST_CENTRE: Column = ("cost_centre", "cost centre code|cost centre id|cost centre no|kostenstelle|kostl");
const CURRENCY: Column = ("currency", "currency code|ccy|curr|crcy|wahrung|waers|devise");
const UNIT: Column =
    ("unit", "uom|unit of measure|order unit|base unit of measure|default unit of measure|einheit|meins");
const LINE_KIND: Column = ("kind", "line type|item type|product type|type");
const ORDER_LINE: Column = ("line", "order line|po line|order line no|po item|line no|po line no|position|pos|ebelp");
const ITEM_CODE: Column =
    ("item_code", "sku|material|material no|product code|part no|artikelnummer|artikel no|matnr|item no|item id");

const SUPPLIERS: &[Column] = &[
    ("supplier_id", "supplier no|supplier code|lieferantennummer|kreditor|lifnr|id|no|code|supplier"),
    ("name", "supplier name|company name|legal name|name 1|contact name|firma|company|supplier|lieferant"),
    ("aliases", "alias|trading name|trading as|other names|dba"),
    (
        "tax_ids",
        "tax id|vat id|vat no|vat registration no|vat reg no|ust id no|ust idnr|stceg|gstin|ein|tin|abn|tax no|vat",
    ),
    COST_CENTRE,
    ("iban", "iban no|bank iban"),
    ("bic", "swift|swift code|swift bic|bic swift|bic code"),
    ("routing_number", "aba|routing|aba routing no|bank routing no"),
    ("bank_code", "sort code|bsb|ifsc|bank key|blz"),
    ("account_number", "bank account no|bank account|kontonummer"),
    ("account_type", "bank account type"),
    ("holder", "account holder|bank account name|kontoinhaber"),
    ("hold", "on hold|payment block|blocked|disabled|gesperrt"),
    ("active", "is active|status"),
];
const ITEMS: &[Column] = &[
    (
        "item_code",
        "sku|material|material no|product code|part no|artikelnummer|artikel no|matnr|item no|code|id|no|item",
    ),
    ("description", "item name|item description|material description|product name|bezeichnung|name"),
    UNIT,
    LINE_KIND,
];
const COST_CENTRES: &[Column] = &[
    ("cost_centre", "cost centre code|cost centre id|cost centre no|kostenstelle|kostl|code|id"),
    ("name", "cost centre name|bezeichnung|description"),
    ("amount", "budget|budget amount|betrag"),
    CURRENCY,
    ("start", "start date|period start|valid from|from|von"),
    ("end", "end date|period end|valid to|to|bis"),
    ("year", "budget year|jahr"),
];
const ORDERS: &[Column] = &[
    (
        "order_number",
        "po no|purchase order no|purchase order|purchasing document|order id|po|order|order reference|bestellnummer|ebeln|document no|id",
    ),
    ("supplier_id", "supplier no|supplier code|lieferantennummer|kreditor|lifnr|supplier|lieferant|supplier name"),
    CURRENCY,
    COST_CENTRE,
    ("order_date", "po date|document date|bestelldatum|bedat|date|datum"),
    ("status", "order status|po status"),
    ORDER_LINE,
    LINE_KIND,
    ITEM_CODE,
    ("supplier_item_code", "supplier part no|supplier sku|supplier material no|supplier item no"),
    ("description", "item name|item description|short text|bezeichnung|txz 01|product"),
    ("item", ""),
    ("quantity", "qty|order quantity|quantity ordered|ordered quantity|order qty|qty ordered|menge"),
    UNIT,
    ("unit_price", "net price|price|rate|unit cost|price per unit|einzelpreis|preis|netpr"),
    ("price_base_quantity", "price unit|price per|per|preiseinheit|peinh"),
    ("discount", "discount percent|disc|rabatt"),
    ("amount", "line amount|line total|net amount|net value|net order value|netwr"),
];
const RECEIPTS: &[Column] = &[
    (
        "order_number",
        "po no|purchase order no|purchase order|purchasing document|order id|po|order|bestellnummer|ebeln",
    ),
    (
        "reference",
        "receipt no|grn no|grn|goods receipt|receipt|material document|delivery note|delivery note no|lieferschein|document no|id",
    ),
    ("date", "receipt date|received date|date received|received on|posting date|delivery date|budat|datum"),
    ORDER_LINE,
    ITEM_CODE,
    ("item", ""),
    ("quantity", "accepted quantity|qty|received quantity|quantity received|received qty|qty received|received|menge"),
    ("kind", "movement type|bwart|is return|return|type"),
    ("received_by", "receiver|empfanger|user"),
];

impl Kind {
    fn columns(self) -> &'static [Column] {
        match self {
            Self::Suppliers => SUPPLIERS,
            Self::Items => ITEMS,
            Self::CostCentres => COST_CENTRES,
            Self::Orders => ORDERS,
            Self::Receipts => RECEIPTS,
        }
    }

    pub(super) fn required(self) -> &'static [&'static str] {
        match self {
            Self::Suppliers => &["name"],
            Self::Items => &["item_code", "description"],
            Self::CostCentres => &["cost_centre"],
            Self::Orders => &["order_number", "supplier_id", "quantity", "unit_price"],
            Self::Receipts => &["order_number", "quantity", "date"],
        }
    }

    /// Each field, with the keys of its headings in their order.
    pub(super) fn headings(self) -> Vec<(&'static str, Vec<String>)> {
        let keys =
            |field: &str, others: &str| [field].into_iter().chain(others.split_terminator('|')).map(key).collect();
        self.columns().iter().map(|(field, others)| (*field, keys(field, others))).collect()
    }
}

/// A heading's key, and the currency that it names, as in `Price (EUR)`. Other brackets may change its meaning.
pub fn heading(text: &str) -> (String, Option<Currency>) {
    let Some((name, note)) = text.trim_end_matches([')', ']']).rsplit_once(['(', '[']) else {
        return (key(text), None);
    };
    match note.parse().ok() {
        Some(currency) => (key(name), Some(currency)),
        None if note.eq_ignore_ascii_case("items") => (key(name), None),
        None => (key(text), None),
    }
}

fn key(heading: &str) -> String {
    let mut spaced = String::new();
    for c in heading.chars() {
        if c.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(c);
    }
    let words = words(&spaced.replace('#', " no "));
    let plain = words.iter().map(|word| match word.as_str() {
        "number" | "num" | "nr" => "no",
        "center" => "centre",
        "vendor" => "supplier",
        word => word,
    });
    plain.collect::<String>().replace("number", "no")
}
