//! A sound invoice for every seed.

use fastrand::Rng;
use jiff::ToSpan;
use jiff::civil::date;
use rust_decimal::{Decimal, dec};

use super::bill::{Bill, Company, Item, Scheme, cents, iban};
use super::canvas::Family;
use super::style::{Column, Head, Ruling, Style, Totals};
use super::words::Words;

pub fn invent(seed: u64) -> Bill {
    let rng = &mut Rng::with_seed(seed);
    let market = pick(rng, &Words::markets());
    let words = Words::of(market, |count| below(rng, count));
    let scheme = match &words["scheme"] {
        "untaxed" => Scheme::Untaxed,
        "per_rate" => Scheme::PerRate,
        "per_line" => Scheme::PerLine,
        "gross" => Scheme::Gross,
        "halves" => Scheme::Halves,
        "stacked" => Scheme::Stacked(dec!(7)),
        "sales_tax" => Scheme::SalesTax,
        unknown => panic!("no tax scheme is called {unknown}"),
    };
    let mixed_rates = matches!(scheme, Scheme::PerRate | Scheme::PerLine | Scheme::Gross) && one_in(rng, 3);
    let adjustable = !mixed_rates && !matches!(scheme, Scheme::PerLine | Scheme::Gross);
    let credit_note = one_in(rng, 10);
    let items = items(rng, &words, mixed_rates);
    let issued = date(2025, 1, 1) + rng.i32(0..700).days();
    let mut bill = Bill {
        style: style(rng, &items, scheme),
        credit_note,
        number: fill(rng, &words["number_shape"]).replace("YYYY", &issued.year().to_string()),
        issued,
        due: (!credit_note && !one_in(rng, 4)).then(|| issued + pick(rng, &[7, 14, 30, 45, 60]).days()),
        order: rng.bool().then(|| fill(rng, &words["order_shape"])),
        seller: company(rng, &words, 0, true),
        buyer: company(rng, &words, 1, seed.is_multiple_of(3)),
        iban: words["account"].split_once(' ').map(|(country, account)| iban(country, &fill(rng, account))),
        items,
        scheme,
        discount_percent: (adjustable && one_in(rng, 4)).then(|| pick(rng, &[dec!(2), dec!(5), dec!(7.5), dec!(10)])),
        freight: (adjustable && one_in(rng, 4)).then(|| Decimal::new(rng.i64(10..200) * 50 - 5, 2)),
        prepaid: None,
        overstated: Decimal::ZERO,
        terms: &[],
        embedded_xml: None,
        words,
    };
    // A correction can charge as well as credit, so under these titles only the sign says which.
    bill.style.negative_credit |= matches!(&bill.words["credit_note"], "Rechnungskorrektur" | "Factura rectificativa");
    bill.prepaid = (!credit_note && one_in(rng, 5)).then(|| cents((bill.sums().total * dec!(0.3)).ceil()));
    bill
}

/// Drawn as `u32`, so that a seed means the same on every platform.
fn below(rng: &mut Rng, count: usize) -> usize {
    rng.u32(..count as u32) as usize
}

fn one_in(rng: &mut Rng, count: usize) -> bool {
    below(rng, count) == 0
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[below(rng, choices.len())]
}

/// `shape` with a digit for each `#`.
fn fill(rng: &mut Rng, shape: &str) -> String {
    shape.chars().map(|sign| if sign == '#' { rng.char('1'..='9') } else { sign }).collect()
}

fn company(rng: &mut Rng, words: &Words, index: usize, shows_tax_id: bool) -> Company {
    Company {
        name: words.all("companies")[index].to_owned(),
        address: fill(rng, words.all("addresses")[index]).split(';').map(str::to_owned).collect(),
        tax_id: (shows_tax_id && !words["tax_id"].is_empty()).then(|| fill(rng, &words["tax_id"])),
    }
}

fn items(rng: &mut Rng, words: &Words, mixed_rates: bool) -> Vec<Item> {
    let count = if one_in(rng, 6) { rng.u32(18..60) } else { rng.u32(1..8) };
    let discounted = one_in(rng, 5);
    let item = |_| Item {
        code: fill(rng, &words["code_shape"]),
        description: pick(rng, words.all("goods")).to_owned(),
        quantity: match below(rng, 8) {
            0..3 => Decimal::ONE,
            3..6 => rng.u32(2..25).into(),
            6 => (rng.u32(1..30) * 50).into(),
            _ => Decimal::new(rng.i64(1..40) * 50 + 25, 2),
        },
        price: match below(rng, 10) {
            0 => Decimal::new(rng.i64(2_000..90_000), 4),
            1..4 => Decimal::new(rng.i64(1..300) * 500, 2),
            _ => Decimal::new(rng.i64(150..40_000), 2),
        },
        discount_percent: if discounted { pick(rng, &[dec!(0), dec!(5), dec!(12.5), dec!(20)]) } else { dec!(0) },
        rate: if mixed_rates { pick(rng, words.all("rates")) } else { &words["rates"] }.parse().unwrap(),
    };
    (0..count).map(item).collect()
}

fn style(rng: &mut Rng, items: &[Item], scheme: Scheme) -> Style {
    use Column::{Amount, Code, Description, Discount, Position, Price, Quantity, Rate, Tax, Unit};
    let middle = [
        &[Description, Quantity, Price][..],
        &[Description, Quantity, Unit, Price],
        &[Quantity, Description, Price],
        &[Quantity, Unit, Description, Price],
        &[Description, Price, Quantity],
    ];
    let mut columns =
        [pick(rng, &[&[][..], &[], &[Position], &[Code], &[Position, Code]]), pick(rng, &middle)].concat();
    let mixed_rates = items.iter().any(|item| item.rate != items[0].rate);
    columns.extend(items.iter().any(|item| !item.discount_percent.is_zero()).then_some(Discount));
    columns
        .extend((mixed_rates || (matches!(scheme, Scheme::PerRate | Scheme::PerLine) && rng.bool())).then_some(Rate));
    columns.extend((scheme == Scheme::PerLine && rng.bool()).then_some(Tax));
    columns.push(Amount);
    Style {
        family: pick(rng, &[Family::Helvetica, Family::Helvetica, Family::Times, Family::Courier]),
        size: pick(rng, &[8.0, 9.0, 9.5, 10.0]),
        accent: [rng.f32() * 0.5, rng.f32() * 0.4, rng.f32() * 0.6],
        head: pick(rng, &[Head::Classic, Head::Band, Head::Letter, Head::Stacked]),
        ruling: pick(rng, &[Ruling::Bare, Ruling::Rows, Ruling::Grid, Ruling::Striped]),
        columns,
        totals: pick(rng, &[Totals::Stack, Totals::Stack, Totals::TaxTable, Totals::Strip]),
        currency_everywhere: one_in(rng, 3),
        carries_forward: rng.bool(),
        negative_credit: rng.bool(),
    }
}
