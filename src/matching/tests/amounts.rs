//! From printed figures to an order's terms: tax, discounts, charges and prices for several units.

use super::*;

fn taxed(lines: &[&str], rate: Decimal, tax: Decimal, prices_include_tax: bool) -> Invoice {
    let taxes = vec![Tax { rate: Some(rate), amount: tax, ..Tax::default() }];
    totalled(Invoice { taxes, tax_total: Some(tax), prices_include_tax, ..invoice(lines) })
}

#[test]
fn prices_are_compared_without_tax() {
    let books = || Books::delivered(&["10 × Lamp @ 50", "2 × Desk @ 200"]);
    let allocations = ["PO-1:1 10 500.00", "PO-1:2 2 400.00"];
    assert_eq!(books().book(taxed(&["10 × Lamp @ 50", "2 × Desk @ 200"], dec!(19), dec!(171), false)), allocations);
    assert_eq!(books().book(taxed(&["10 × Lamp @ 59.50", "2 × Desk @ 238"], dec!(19), dec!(171), true)), allocations);
    let dear = taxed(&["10 × Lamp @ 65.45", "2 × Desk @ 238"], dec!(19), dec!(180.50), true);
    assert_eq!(books().faults(dear), [named(PriceVariance, "price:PO-1:1")]);
}

#[test]
fn gross_prices_at_two_rates_each_give_up_their_own() {
    let mut gross = invoice(&["10 × Lamp @ 59.50", "10 × Book @ 10.70"]);
    (gross.lines[0].tax_rate, gross.lines[1].tax_rate) = (Some(dec!(19)), Some(dec!(7)));
    let tax = |rate, amount| Tax { rate: Some(rate), amount, ..Tax::default() };
    gross.taxes = vec![tax(dec!(19), dec!(95)), tax(dec!(7), dec!(7))];
    gross.prices_include_tax = true;
    let mut books = Books::delivered(&["10 × Lamp @ 50", "10 × Book @ 10"]);
    assert_eq!(books.book(gross), ["PO-1:1 10 500.00", "PO-1:2 10 100.00"]);
}

#[test]
fn money_cannot_hide_in_tax_or_rounding() {
    let books = Books::delivered(&["10 × Lamp @ 50"]);
    assert_eq!(books.faults(taxed(&["10 × Lamp @ 50"], dec!(27), dec!(135), false)), []);
    let tax = taxed(&["10 × Lamp @ 50"], dec!(80), dec!(400), false);
    assert_eq!(books.faults(tax), [named(PriceVariance, "price:tax")]);
    let rounded_by = |amount| totalled(Invoice { rounding: Some(amount), ..invoice(&["10 × Lamp @ 50"]) });
    assert_eq!(books.faults(rounded_by(dec!(0.03))), []);
    assert_eq!(books.faults(rounded_by(dec!(90))), [named(PriceVariance, "price:charges")]);
}

#[test]
fn a_price_may_be_for_several_units_on_either_side() {
    let mut books = Books::delivered(&["5000 × Screw @ 12"]);
    books.last().lines[0].price_base_quantity = dec!(100);
    assert_eq!(books.book(invoice(&["2000 × Screw @ 0.12"])), ["PO-1:1 2000 240.00"]);
    let per_thousand = |price: Decimal| {
        let screws = LineItem {
            unit_price: Some(price),
            price_base_quantity: Some(dec!(1000)),
            amount: Some(price * dec!(3)),
            ..line("3000 × Screw @ 0")
        };
        totalled(Invoice { lines: vec![screws], ..Invoice::default() })
    };
    assert_eq!(books.faults(per_thousand(dec!(120))), []);
    assert_eq!(books.faults(per_thousand(dec!(130))), [named(PriceVariance, "price:PO-1:1")]);
    assert_eq!(books.faults(invoice(&["3000 × Screw @ 12"])), [named(PriceVariance, "price:PO-1:1")]);
}

#[test]
fn discounts_lower_the_price_however_they_are_printed() {
    let lines = ["10 × Lamp @ 50", "2 × Desk @ 200"];
    let as_allowance = totalled(Invoice { allowances: adjustment("Discount", dec!(90)), ..invoice(&lines) });
    let as_line = invoice(&[lines[0], lines[1], "1 × Loyalty discount @ -90"]);
    let mut on_lines = invoice(&lines);
    for line in &mut on_lines.lines {
        (line.discount_percents, line.amount) = (vec![dec!(10)], line.amount.map(|amount| amount * dec!(0.9)));
    }
    let on_lines = totalled(on_lines);
    let summed_again =
        Invoice { subtotal: Some(dec!(900)), allowances: adjustment("Discount", dec!(90)), ..on_lines.clone() };
    let books = || Books::delivered(&["10 × Lamp @ 45", "2 × Desk @ 180"]);
    for discounted in [as_allowance, as_line, on_lines, summed_again] {
        assert_eq!(books().book(discounted), ["PO-1:1 10 450.00", "PO-1:2 2 360.00"]);
    }
    assert_eq!(books().faults(invoice(&lines)).len(), 2);
}

#[test]
fn freight_passes_up_to_the_orders_freight_line() {
    let charged =
        |amount| totalled(Invoice { charges: adjustment("Shipping", amount), ..invoice(&["5 × Lamp @ 50"]) });
    let mut books = Books::delivered(&["10 × Lamp @ 50", "freight 1 × Carriage @ 40"]);
    assert_eq!(books.book(charged(dec!(30))), ["PO-1:1 5 250.00", "PO-1:2 0.75 30.00"]);
    assert_eq!(books.faults(invoice(&["5 × Lamp @ 50", "1 × Versandkosten @ 10"])), []);
    assert_eq!(books.faults(charged(dec!(30))), [named(PriceVariance, "price:PO-1:2")]);

    let mut books = Books::delivered(&["10 × Lamp @ 50"]);
    let delivery = invoice(&["5 × Lamp @ 50", "1 × Delivery of the lamps @ 60"]);
    assert_eq!(books.faults(delivery), [named(PriceVariance, "price:charges")]);
    books.tolerances.unordered_charges = dec!(25);
    assert_eq!(books.faults(charged(dec!(25))), []);
    assert_eq!(books.faults(charged(dec!(25.01))), [named(PriceVariance, "price:charges")]);
}

#[test]
fn a_line_without_a_quantity_bills_what_its_amount_buys() {
    let amount_only = |amount| {
        let lamps = LineItem { description: Some("Lamp".into()), amount: Some(amount), ..LineItem::default() };
        totalled(Invoice { lines: vec![lamps], ..Invoice::default() })
    };
    let mut books = Books::delivered(&["10 × Lamp @ 50"]);
    assert_eq!(books.faults(amount_only(dec!(525)))[0], held(MissingReceipt));
    assert_eq!(books.book(amount_only(dec!(505))), ["PO-1:1 10 505.00"]);
}

#[test]
fn boxes_do_not_pass_for_pieces() {
    let mut books = Books::delivered(&["100 × Pen @ 1"]);
    books.last().lines[0].unit = Some("pcs".into());
    let counted_in = |unit: &str, text| {
        let pens = LineItem { unit: Some(unit.into()), ..line(text) };
        totalled(Invoice { lines: vec![pens], ..Invoice::default() })
    };
    assert_eq!(books.faults(counted_in("Stk.", "100 × Pen @ 1")), []);
    assert_eq!(books.faults(counted_in("Box", "10 × Pen @ 10"))[0], held(QuantityVariance));
}

#[test]
fn extreme_figures_are_held_without_overflow() {
    let mut books = Books::delivered(&["1 × Press @ 999999999999", "1 × Dust @ 0.00000001", "1 × Gift @ 0"]);
    books.last().lines[0].price_base_quantity = dec!(0.00000001);
    books.tolerances.price_percent = Decimal::MAX;
    let mut wild = invoice(&["999999999999999 × Press @ 0.01", "1 × Dust @ 99999999999999", "1 × Gift @ 5"]);
    (wild.lines[1].quantity, wild.lines[1].unit_price) = (None, None);
    assert!(books.check(wild).is_held());
}
