//! The invoices in `samples/`. Every name, address and account is invented.

use jiff::civil::date;
use rust_decimal::{Decimal, dec};

use super::bill::{Bill, Item, Scheme, company, iban};
use super::canvas::Family;
use super::style::Column::{Amount, Code, Description, Position, Price, Quantity, Rate, Unit};
use super::style::{Head, Ruling, Style, Totals, look};
use super::words::Words;
use super::xml;

const TERMS: &[(&str, &str)] = &[
    (
        "Payment terms",
        "Payment is due within 30 days of the invoice date, by bank transfer and without deduction. Queries about an \
         invoice must reach us in writing within 10 days of its date.",
    ),
    (
        "Late payment",
        "A late payment penalty of 2% a month applies to any balance that is still open after the due date. We may \
         suspend further work until the account is settled, and recover reasonable costs of collection.",
    ),
    (
        "Warranty",
        "Workmanship is guaranteed for twelve months from completion. Parts carry their maker's warranty. Damage from \
         misuse, frost or repairs by others is not covered.",
    ),
    (
        "Retention of title",
        "Goods remain our property until they are paid for in full. Risk passes to the customer on delivery.",
    ),
    ("Governing law", "These terms are governed by the law of England and Wales, whose courts settle any dispute."),
];

pub fn all() -> [(&'static str, Bill); 9] {
    [
        ("alder-supply.pdf", alder_supply()),
        ("wrong-subtotal.pdf", wrong_subtotal()),
        ("terms-page.pdf", terms_page()),
        ("german.pdf", german()),
        ("us-sales-tax.pdf", us_sales_tax()),
        ("multi-page.pdf", multi_page()),
        ("credit-note.pdf", credit_note()),
        ("factur-x.pdf", factur_x()),
        ("peppol-ubl.xml", peppol_ubl()),
    ]
}

fn usual_words(market: &str) -> Words {
    Words::of(market, |_| 0)
}

/// Each row is a description, a quantity and a price.
fn items(rate: Decimal, rows: &[(&str, Decimal, Decimal)]) -> Vec<Item> {
    let items = rows.iter().enumerate().map(|(index, &(description, quantity, price))| Item {
        code: format!("FX-{}", 2040 + 7 * index),
        description: description.into(),
        quantity,
        price,
        discount_percent: Decimal::ZERO,
        rate,
    });
    items.collect()
}

fn alder_supply() -> Bill {
    let rows = [
        ("Desk lamp, brushed steel", dec!(12), dec!(48.50)),
        ("Ergonomic office chair", dec!(4), dec!(289.00)),
        ("Standing desk, oak top", dec!(2), dec!(615.00)),
        ("Cable tray", dec!(6), dec!(17.25)),
    ];
    Bill {
        words: usual_words("uk"),
        style: look(Head::Classic, Ruling::Striped, [0.11, 0.36, 0.27]),
        credit_note: false,
        number: "INV-2041".into(),
        issued: date(2026, 3, 21),
        due: Some(date(2026, 4, 20)),
        order: Some("PO-7731".into()),
        seller: company("Alder Supply Ltd", ["14 Foundry Lane", "Leeds LS9 4QT"], Some("GB482916305")),
        buyer: company("Lakeside Works Ltd", ["3 Boathouse Road", "Kendal LA9 6RW"], None),
        iban: Some(iban("GB", "FNDL40127731904628")),
        items: items(dec!(20), &rows),
        scheme: Scheme::PerRate,
        discount_percent: None,
        freight: None,
        prepaid: None,
        overstated: Decimal::ZERO,
        terms: &[],
        embedded_xml: None,
    }
}

fn wrong_subtotal() -> Bill {
    let rows = [("Product catalogue, 64 pages", dec!(1500), dec!(2.80)), ("Exhibition banner", dec!(12), dec!(125.00))];
    Bill {
        style: look(Head::Band, Ruling::Rows, [0.48, 0.13, 0.2]),
        number: "QP-88213".into(),
        issued: date(2026, 4, 14),
        due: Some(date(2026, 5, 14)),
        order: Some("PO-7790".into()),
        seller: company("Quillon Print Limited", ["Unit 6, Marsh Estate", "Bristol BS2 0PX"], Some("GB731550284")),
        iban: Some(iban("GB", "FNDL20441855302917")),
        items: items(dec!(20), &rows),
        overstated: dec!(200),
        ..alder_supply()
    }
}

fn terms_page() -> Bill {
    let rows = [
        ("Annual boiler service and safety certificate", dec!(2), dec!(185.00)),
        ("Circulation pump, supplied and fitted", dec!(1), dec!(412.60)),
        ("Engineer's time on site", dec!(6.5), dec!(58.00)),
    ];
    Bill {
        style: Style { family: Family::Times, size: 11.0, ..look(Head::Classic, Ruling::Grid, [0.13, 0.2, 0.42]) },
        number: "BH/26/0417".into(),
        issued: date(2026, 5, 18),
        due: Some(date(2026, 6, 17)),
        order: None,
        seller: company("Birchmoor Heating Ltd", ["52 Kiln Street", "Lancaster LA1 3EF"], Some("GB209647718")),
        iban: Some(iban("GB", "FNDL30962274018853")),
        items: items(dec!(20), &rows),
        prepaid: Some(dec!(400.00)),
        terms: TERMS,
        ..alder_supply()
    }
}

fn german() -> Bill {
    let machines =
        [("Siebträgermaschine, zweigruppig", dec!(1), dec!(3480.00)), ("Einweisung vor Ort", dec!(2.5), dec!(72.00))];
    let food = [("Espressobohnen, 1 kg", dec!(24), dec!(18.90)), ("Grüner Tee, 250 g", dec!(10), dec!(7.45))];
    Bill {
        words: usual_words("germany"),
        style: Style {
            columns: vec![Position, Description, Quantity, Unit, Price, Rate, Amount],
            ..look(Head::Letter, Ruling::Rows, [0.55, 0.3, 0.08])
        },
        number: "RE-2026-0358".into(),
        issued: date(2026, 2, 17),
        due: Some(date(2026, 3, 3)),
        order: Some("PO-7655".into()),
        seller: company("Rösterei Moosbach GmbH", ["Gerberstraße 27", "70182 Stuttgart"], Some("DE294718365")),
        buyer: company("Seewerk Konstruktion GmbH", ["Uferweg 8", "78462 Konstanz"], None),
        iban: Some(iban("DE", "600917440038291055")),
        items: [items(dec!(19), &machines), items(dec!(7), &food)].concat(),
        ..alder_supply()
    }
}

fn us_sales_tax() -> Bill {
    let rows = [
        ("Network switch, 24 ports", dec!(3), dec!(429.00)),
        ("Wireless access point", dec!(8), dec!(149.99)),
        ("Patch cable, 10 ft", dec!(40), dec!(4.35)),
    ];
    Bill {
        words: usual_words("us"),
        style: Style { currency_everywhere: true, ..look(Head::Stacked, Ruling::Rows, [0.33, 0.27, 0.8]) },
        number: "10482".into(),
        issued: date(2026, 6, 9),
        due: Some(date(2026, 7, 9)),
        order: Some("PO-7842".into()),
        seller: company("Corvid Networks, Inc.", ["2200 Prairie Ave, Suite 410", "Austin, TX 78701"], None),
        buyer: company("Lakeside Works LLC", ["915 Shoreline Drive", "Dallas, TX 75218"], None),
        iban: None,
        items: items(dec!(8.25), &rows),
        scheme: Scheme::SalesTax,
        discount_percent: Some(dec!(5)),
        freight: Some(dec!(45.00)),
        ..alder_supply()
    }
}

fn multi_page() -> Bill {
    let kinds = ["Hex bolt", "Coach screw", "Socket cap screw", "Threaded stud", "Wall anchor", "Eye bolt"];
    let sizes = ["M5 x 20", "M6 x 30", "M6 x 50", "M8 x 40", "M8 x 60", "M10 x 50", "M10 x 80", "M12 x 100"];
    let names: Vec<String> = kinds.iter().flat_map(|kind| sizes.map(|size| format!("{kind} {size}, box"))).collect();
    let rows =
        names.iter().zip(0..).map(|(name, n)| (name.as_str(), (2 + n * 5 % 11).into(), Decimal::new(385 + n * 47, 2)));
    Bill {
        style: Style {
            family: Family::Courier,
            size: 9.0,
            columns: vec![Position, Code, Description, Quantity, Price, Amount],
            totals: Totals::TaxTable,
            ..look(Head::Classic, Ruling::Bare, [0.1, 0.1, 0.1])
        },
        number: "HF-530977".into(),
        issued: date(2026, 7, 23),
        due: Some(date(2026, 8, 22)),
        order: Some("PO-7901".into()),
        seller: company("Harrowgate Fixings Ltd", ["7 Anvil Way", "Sheffield S9 2LN"], Some("GB615083942")),
        iban: Some(iban("GB", "FNDL60831540772196")),
        items: items(dec!(20), &rows.collect::<Vec<_>>()),
        freight: Some(dec!(28.50)),
        ..alder_supply()
    }
}

fn credit_note() -> Bill {
    Bill {
        style: Style { totals: Totals::Strip, ..look(Head::Band, Ruling::Striped, [0.11, 0.36, 0.27]) },
        credit_note: true,
        number: "CN-0112".into(),
        issued: date(2026, 3, 30),
        due: None,
        items: items(dec!(20), &[("Desk lamp, brushed steel, returned damaged", dec!(2), dec!(48.50))]),
        ..alder_supply()
    }
}

fn factur_x() -> Bill {
    let rows = [
        ("Traduction du manuel technique", dec!(42), dec!(36.00)),
        ("Relecture et mise en page", dec!(7.5), dec!(54.00)),
    ];
    let bill = Bill {
        words: usual_words("france"),
        style: look(Head::Stacked, Ruling::Grid, [0.05, 0.4, 0.55]),
        number: "F-2026-0291".into(),
        issued: date(2026, 8, 27),
        due: Some(date(2026, 9, 26)),
        order: Some("PO-7958".into()),
        seller: company("Atelier Verdurin SARL", ["18 rue des Tanneurs", "69002 Lyon"], Some("FR61834201957")),
        buyer: company("Ateliers du Lac SAS", ["4 quai des Saules", "74000 Annecy"], None),
        iban: Some(iban("FR", "17906001120045821730964")),
        items: items(dec!(20), &rows),
        ..alder_supply()
    };
    Bill { embedded_xml: Some(xml::cii(&bill)), ..bill }
}

fn peppol_ubl() -> Bill {
    let rows = [("Pallet storage, September", dec!(35), dec!(11.40)), ("Order picking", dec!(220), dec!(0.85))];
    Bill {
        words: usual_words("netherlands"),
        number: "2026-00764".into(),
        issued: date(2026, 9, 30),
        due: Some(date(2026, 10, 30)),
        order: Some("PO-8014".into()),
        seller: company("Duinroos Logistiek B.V.", ["Havenweg 91", "3089 JH Rotterdam"], Some("NL859274613B01")),
        buyer: company("Meerzicht Werken B.V.", ["Molenstraat 120", "3512 KL Utrecht"], Some("NL862045197B01")),
        iban: Some(iban("NL", "VELD0417295038")),
        items: items(dec!(21), &rows),
        ..alder_supply()
    }
}
