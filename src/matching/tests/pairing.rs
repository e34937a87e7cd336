//! Which order line an invoice line is taken to bill, and when a person has to say.

use super::*;

#[track_caller]
fn paired(books: &Books, text: &str) -> (u32, PairedBy) {
    let result = books.check(invoice(&[text]));
    let compared = result.lines[0].order.as_ref().unwrap_or_else(|| panic!("{}", result.explanation));
    (compared.line, compared.paired_by)
}

#[test]
fn the_result_names_the_evidence_for_each_pair() {
    let mut books =
        Books::delivered(&["9 × #DL-200 Desk lamp @ 50", "9 × Desk lamp shade @ 8", "9 × Office chair @ 120"]);
    books.last().lines[2].supplier_item_code = Some("77.104".into());
    assert_eq!(paired(&books, "1 × #dl200 Leuchte @ 50"), (1, PairedBy::ItemCode));
    assert_eq!(paired(&books, "1 × DL-200 Leuchte @ 50"), (1, PairedBy::ItemCode));
    assert_eq!(paired(&books, "1 × #77.104 Stuhl @ 120"), (3, PairedBy::ItemCode));
    assert_eq!(paired(&books, "1 × #A1 LAMPS, desk @ 50"), (1, PairedBy::Description));
    assert_eq!(paired(&books, "1 × Desk lamp, LED, black @ 55"), (1, PairedBy::SimilarDescription));
    assert_eq!(paired(&books, "1 × Desk lamp shade, linen @ 8"), (2, PairedBy::SimilarDescription));
}

#[test]
fn a_likeness_or_a_price_alone_goes_to_a_person() {
    let mut books = Books::delivered(&["9 × #DL-200 Desk lamp @ 50", "9 × Cable 1.5 mm black @ 3", "9 × Chair @ 120"]);
    books.last().lines[2].supplier_item_code = Some("C-1".into());
    for text in
        ["1 × Desk lamp bulb @ 4", "1 × Schreibtischleuchte @ 50", "1 × Cable 5.1 mm black @ 3", "1 × #C-2 Chair @ 120"]
    {
        assert_eq!(books.faults(invoice(&[text])), [held(AmbiguousLine)], "{text}");
    }
    for text in ["1 × Espresso machine @ 700", "1 × Bracket for DL-200 @ 7"] {
        assert_eq!(books.faults(invoice(&[text])), [held(UnorderedLine)], "{text}");
    }
    assert_eq!(books.faults(invoice(&["1 × Desk lamp @ 50", "1 × Free sample @ 0"])), []);
}

#[test]
fn a_person_settles_a_pair_and_the_checks_still_run() {
    let mut books = Books::delivered(&["5 × Chair red @ 120", "5 × Chair blue @ 120"]);
    assert_eq!(
        books.check(invoice(&["5 × Chair @ 120"])).explanation,
        "Invoice line 1 may be PO-1 line 1 (Chair red) or PO-1 line 2 (Chair blue); a person must pair it."
    );
    books.pairings = vec![Pairing { invoice_line: 1, order_number: "po 1".into(), order_line: 2 }];
    assert_eq!(paired(&books, "5 × Chair @ 120"), (2, PairedBy::Person));
    assert_eq!(books.faults(invoice(&["5 × Chair @ 130"])), [named(PriceVariance, "price:PO-1:2")]);
    books.pairings[0].order_line = 3;
    assert_eq!(books.faults(invoice(&["5 × Chair @ 120"])), [held(UnorderedLine)]);
}

#[test]
fn one_item_at_two_prices_is_told_apart_by_price() {
    let books = Books::delivered(&["10 × #L Lamp @ 50", "10 × #L Lamp @ 40", "10 × #L Lamp @ 40.50"]);
    assert_eq!(paired(&books, "10 × #L Lamp @ 50.50").0, 1);
    assert_eq!(paired(&books, "10 × #L Lamp @ 40").0, 2);
    assert_eq!(books.faults(invoice(&["10 × #L Lamp @ 45"])), [held(AmbiguousLine)]);
}

#[test]
fn a_repeated_item_fills_its_lines_by_what_each_has_received() {
    let books = || {
        let mut books = Books::default().order(&["10 × Lamp @ 50", "4 × Lamp @ 50", "6 × Lamp @ 50"]);
        books.record(ReceiptKind::Receipt, 2, dec!(4));
        books.record(ReceiptKind::Receipt, 3, dec!(6));
        books
    };
    assert_eq!(books().book(invoice(&["6 × Lamp @ 50"])), ["PO-1:3 6 300.00"]);
    assert_eq!(books().book(invoice(&["9 × Lamp @ 50"])), ["PO-1:2 4 200.00", "PO-1:3 5 250.00"]);
    assert_eq!(books().faults(invoice(&["11 × Lamp @ 50"]))[0], held(MissingReceipt));
}

#[test]
fn one_invoice_may_bill_several_orders() {
    let mut books = Books::delivered(&["10 × Lamp @ 50"]).order(&["2 × Desk @ 200", "5 × Lamp @ 50"]).deliver();
    let allocations = books.book(invoice(&["15 × Lamp @ 50", "2 × Desk @ 200"]));
    assert_eq!(allocations, ["PO-1:1 10 500.00", "PO-2:1 2 400.00", "PO-2:2 5 250.00"]);
}

#[test]
fn an_invoice_without_lines_pairs_only_with_a_single_service() {
    let whole =
        || Invoice { subtotal: Some(dec!(500)), tax_total: Some(dec!(100)), total: Some(dec!(600)), ..invoice(&[]) };
    assert_eq!(Books::default().order(&["service 1 × Audit @ 500"]).book(whole()), ["PO-1:1 1 500.00"]);
    assert_eq!(Books::delivered(&["10 × Lamp @ 50"]).faults(whole()), [held(AmbiguousLine)]);
}
