//! The invented company of `crossfoot seed`: what it ordered and received, and what it was then billed.

use jiff::ToSpan;
use jiff::civil::{Date, date};
use rust_decimal::{Decimal, dec};

use crate::domain::LineKind;
use crate::specimen::Bill;
use crate::specimen::bill::{Company, Item, Scheme, company, iban};
use crate::specimen::style::{Head, Ruling, look};
use crate::specimen::words::Words;

pub const POLICY: &str = r#"# The invented company of `crossfoot seed`. No bank has this account.

[company]
name = "Lakeside Works Ltd"

[payments.sepa]
name = "Lakeside Works Ltd"
iban = "IE02FNDL99012700417265"
"#;

pub const COST_CENTRE: &str = "OPS";
pub const ORDERED_ON: Date = date(2026, 3, 2);

/// A name, an address, a tax id and an account number.
type Vendor = (&'static str, [&'static str; 2], &'static str, &'static str);

const ALDER: Vendor = ("Alder Supply Ltd", ["14 Foundry Lane", "Dublin 8"], "IE4829163T", "31904628");
const QUILLON: Vendor = ("Quillon Print Limited", ["6 Marsh Road", "Cork"], "IE7315502W", "55302917");
const HARROW: Vendor = ("Harrowgate Fixings Ltd", ["7 Anvil Way", "Limerick"], "IE6150839K", "40772196");
const BIRCH: Vendor = ("Birchmoor Facilities Ltd", ["52 Kiln Street", "Galway"], "IE2096477H", "74018853");
const STRANGER: Vendor = ("Wrenfield Trading Ltd", ["9 Quay Street", "Sligo"], "IE9904126B", "10558204");

/// One invoice and its history.
#[derive(Clone)]
pub struct Case {
    pub scenario: &'static str,
    pub bill: Bill,
    pub order: Option<Placed>,
}

#[derive(Clone)]
pub struct Placed {
    pub number: String,
    pub supplier: String,
    pub kind: LineKind,
    pub items: Vec<Item>,
    /// For each item. Empty if nothing has come.
    pub received: Vec<Decimal>,
    pub closed: bool,
}

/// Each with its IBAN, and whether it bills without orders.
pub fn suppliers() -> [(Company, String, bool); 4] {
    [ALDER, QUILLON, HARROW, BIRCH].map(|vendor| (seller(vendor), account(vendor.3), vendor == BIRCH))
}

pub fn cases() -> Vec<Case> {
    let mut made = 0;
    let mut case = |scenario, vendor, rows: &[(&str, i64, Decimal)], change: fn(&mut Bill, &mut Placed)| {
        made += 1;
        let mut bill = bill(made, vendor, rows);
        let mut order = Placed {
            number: bill.order.clone().unwrap_or_default(),
            supplier: bill.seller.name.clone(),
            kind: LineKind::Goods,
            items: bill.items.clone(),
            received: bill.items.iter().map(|item| item.quantity).collect(),
            closed: false,
        };
        change(&mut bill, &mut order);
        Case { scenario, bill, order: Some(order).filter(|order| !order.items.is_empty()) }
    };
    let mut cases = vec![
        case("clean", ALDER, &[("Desk lamp", 12, dec!(48.50)), ("Office chair", 4, dec!(289.00))], |_, _| {}),
        case("price_within_tolerance", HARROW, &[("Hex bolts, box", 40, dec!(10.20))], |_, order| {
            order.items[0].price = dec!(10.00);
        }),
        case("part_delivery", QUILLON, &[("Copy paper, carton", 30, dec!(24.90))], |_, order| {
            order.items[0].quantity = dec!(50);
        }),
        case("service", BIRCH, &[("Boiler inspection", 2, dec!(185.00))], |_, order| {
            (order.kind, order.received) = (LineKind::Service, Vec::new());
        }),
        case("no_order", BIRCH, &[("Workshop rent", 1, dec!(1450.00))], without_order),
        case("bad_arithmetic", QUILLON, &[("Catalogue", 1500, dec!(2.80)), ("Banner", 12, dec!(125.00))], |bill, _| {
            bill.overstated = dec!(200);
        }),
        case("price_variance", ALDER, &[("Standing desk", 2, dec!(660.00))], |_, order| {
            order.items[0].price = dec!(600.00);
        }),
        case("quantity_variance", HARROW, &[("Wall anchors, box", 125, dec!(6.40))], |_, order| {
            (order.items[0].quantity, order.received[0]) = (dec!(100), dec!(100));
        }),
        case("missing_receipt", ALDER, &[("Filing cabinet", 3, dec!(214.00))], |_, order| order.received.clear()),
        case("missing_order", HARROW, &[("Eye bolts, box", 8, dec!(19.75))], |_, order| order.items.clear()),
        case("closed_order", QUILLON, &[("Letterheads, ream", 20, dec!(17.30))], |_, order| order.closed = true),
        case(
            "unordered_line",
            ALDER,
            &[("Cable tray", 6, dec!(17.25)), ("Espresso machine", 1, dec!(890.00))],
            |_, order| {
                order.items.pop();
                order.received.pop();
            },
        ),
        case("wrong_supplier", QUILLON, &[("Whiteboard", 5, dec!(74.00))], |_, order| order.supplier = ALDER.0.into()),
        case("wrong_buyer", HARROW, &[("Coach screws, box", 15, dec!(12.60))], |bill, _| {
            bill.buyer = company("Hillcrest Joinery Ltd", ["21 Orchard Road", "Kilkenny"], None);
        }),
        case("wrong_currency", ALDER, &[("Monitor arm", 10, dec!(62.00))], |bill, _| {
            bill.words = Words::of("uk", |_| 0)
        }),
        case("changed_bank_account", HARROW, &[("Threaded rod, bundle", 25, dec!(31.80))], |bill, _| {
            bill.iban = Some(account("66019347"));
        }),
        case("unknown_supplier", STRANGER, &[("Directory listing", 1, dec!(480.00))], without_order),
        case("duplicate_original", QUILLON, &[("Envelopes, box", 18, dec!(21.50))], |_, _| {}),
    ];
    // The same bill in another layout, so that its file is a new one.
    let again =
        cases.last().map(|first| Bill { style: look(Head::Stacked, Ruling::Grid, [0.1; 3]), ..first.bill.clone() });
    cases.extend(again.map(|bill| Case { scenario: "duplicate", bill, order: None }));
    cases
}

fn without_order(bill: &mut Bill, order: &mut Placed) {
    bill.order = None;
    order.items.clear();
}

/// The `n`th honest invoice to the company, in euros. Each row is a description, a quantity and a price.
fn bill(n: i32, vendor: Vendor, rows: &[(&str, i64, Decimal)]) -> Bill {
    let item = |&(description, quantity, price): &(&str, i64, Decimal)| Item {
        code: String::new(),
        description: description.into(),
        quantity: quantity.into(),
        price,
        discount_percent: Decimal::ZERO,
        rate: dec!(23),
    };
    let style = match vendor {
        ALDER => look(Head::Classic, Ruling::Striped, [0.11, 0.36, 0.27]),
        QUILLON => look(Head::Band, Ruling::Rows, [0.48, 0.13, 0.2]),
        _ => look(Head::Classic, Ruling::Grid, [0.13, 0.2, 0.42]),
    };
    let issued = ORDERED_ON.saturating_add((7 + n).days());
    Bill {
        words: Words::of("uk", |_| 0).with("currency", "EUR").with("money", "€{}"),
        style,
        credit_note: false,
        number: format!("INV-{}", 2040 + n),
        issued,
        due: Some(issued.saturating_add(30.days())),
        order: Some(format!("PO-{}", 1000 + n)),
        seller: seller(vendor),
        buyer: company("Lakeside Works Ltd", ["3 Boathouse Road", "Athlone"], None),
        iban: Some(account(vendor.3)),
        items: rows.iter().map(item).collect(),
        scheme: Scheme::PerRate,
        discount_percent: None,
        freight: None,
        prepaid: None,
        overstated: Decimal::ZERO,
        terms: &[],
        embedded_xml: None,
    }
}

fn seller((name, address, tax_id, _): Vendor) -> Company {
    company(name, address, Some(tax_id))
}

fn account(number: &str) -> String {
    iban("IE", &format!("FNDL990127{number}"))
}
