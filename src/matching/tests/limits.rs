//! Orders, prices, quantities and receipts, at and around each limit.

use super::*;

#[test]
fn a_price_passes_up_to_exactly_two_percent() {
    let books = Books::delivered(&["100 × Lamp @ 50"]);
    for price in ["50", "51", "50.9999", "45"] {
        assert_eq!(books.faults(invoice(&[&format!("100 × Lamp @ {price}")])), [], "{price}");
    }
    assert_eq!(books.faults(invoice(&["100 × Lamp @ 51.0001"])), [named(PriceVariance, "price:PO-1:1")]);
    let result = books.check(invoice(&["100 × Lamp @ 52.50"]));
    assert_eq!(
        result.explanation,
        "PO-1 line 1 (Lamp) is billed at 5,250.00 where the order's price gives 5,000.00: 250.00 more (+5%), and 2% passes."
    );
    let compared = result.lines[0].order.as_ref().unwrap();
    assert_eq!((compared.price_variance, compared.price_variance_percent), (dec!(250), Some(dec!(5))));
    assert!(!result.is_held());
}

#[test]
fn exactly_two_percent_passes_where_the_amount_is_rounded_up() {
    assert_eq!(Books::delivered(&["3 × Clip @ 33.33"]).faults(invoice(&["3 × Clip @ 33.9966"])), []);
}

#[test]
fn the_cap_counts_all_lines_together() {
    let books = Books::delivered(&["1 × Press @ 10000", "1 × Lathe @ 10000"]);
    assert_eq!(books.faults(invoice(&["1 × Press @ 10125", "1 × Lathe @ 10125"])), []);
    let over = invoice(&["1 × Press @ 10125", "1 × Lathe @ 10125.01"]);
    assert_eq!(books.faults(over), [named(PriceVariance, "price:cap")]);
}

#[test]
fn a_quantity_over_the_order_may_be_accepted_below_twenty_percent() {
    let mut books = Books::delivered(&["100 × Lamp @ 50"]);
    books.record(ReceiptKind::Receipt, 1, dec!(30));
    for quantity in ["101", "119.99"] {
        let faults = books.faults(invoice(&[&format!("{quantity} × Lamp @ 50")]));
        assert_eq!(faults, [named(QuantityVariance, "quantity:PO-1:1")]);
    }
    assert_eq!(books.faults(invoice(&["120 × Lamp @ 50"])), [held(QuantityVariance)]);
    books.book(invoice(&["100 × Lamp @ 50"]));
    assert_eq!(books.faults(invoice(&["20 × Lamp @ 50"])), [held(QuantityVariance)]);
}

#[test]
fn billing_above_what_was_received_is_never_acceptable() {
    let books = Books::delivered(&["100 × Lamp @ 50"]);
    let faults = books.faults(invoice(&["101 × Lamp @ 50"]));
    assert_eq!(faults, [held(MissingReceipt), named(QuantityVariance, "quantity:PO-1:1")]);
    let split = books.faults(invoice(&["60 × Lamp @ 50", "60 × Lamp @ 50"]));
    assert_eq!(split, [held(QuantityVariance), held(MissingReceipt)]);
}

#[test]
fn part_deliveries_are_billed_as_they_come_and_returns_count_against_them() {
    let mut books = Books::default().order(&["100 × Lamp @ 50"]);
    assert_eq!(books.faults(invoice(&["40 × Lamp @ 50"])), [held(MissingReceipt)]);
    books.record(ReceiptKind::Receipt, 1, dec!(40));
    assert_eq!(books.book(invoice(&["40 × Lamp @ 50"])), ["PO-1:1 40 2000.00"]);
    assert_eq!(books.faults(invoice(&["1 × Lamp @ 50"])), [held(MissingReceipt)]);
    books.record(ReceiptKind::Receipt, 1, dec!(60));
    books.record(ReceiptKind::Return, 1, dec!(5));
    assert_eq!(books.faults(invoice(&["56 × Lamp @ 50"])), [held(MissingReceipt)]);
    assert_eq!(books.book(invoice(&["55 × Lamp @ 50"])), ["PO-1:1 55 2750.00"]);
}

#[test]
fn an_order_must_exist_be_open_and_share_supplier_and_currency() {
    let with = |change: fn(&mut Order)| {
        let mut books = Books::delivered(&["1 × Lamp @ 50"]);
        change(books.last());
        books.faults(invoice(&["1 × Lamp @ 50"]))
    };
    assert_eq!(with(|_| ()), []);
    assert_eq!(with(|order| order.status = OrderStatus::Closed), [held(ClosedOrder)]);
    assert_eq!(with(|order| order.status = OrderStatus::Cancelled), [held(ClosedOrder)]);
    assert_eq!(with(|order| order.supplier_id = "BIRCH".into()), [held(WrongSupplier)]);
    assert_eq!(with(|order| order.currency = "USD".parse().unwrap()), [held(WrongCurrency)]);

    let mut books = Books::default();
    assert!(books.book(invoice(&["1 × Rent @ 900"])).is_empty());
    books.orders.missing.push("PO-9".into());
    assert_eq!(books.faults(invoice(&["1 × Lamp @ 50"])), [held(MissingOrder)]);
}

#[test]
fn hours_need_no_receipt_and_stop_at_the_order() {
    let mut books = Books::default().order(&["service 100 × Consulting @ 150"]);
    assert_eq!(books.book(invoice(&["62.5 × Consulting @ 150"])), ["PO-1:1 62.5 9375.00"]);
    assert_eq!(books.faults(invoice(&["10 × Consulting @ 160"])), [named(PriceVariance, "price:PO-1:1")]);
    assert_eq!(books.faults(invoice(&["40 × Consulting @ 150"])), [named(QuantityVariance, "quantity:PO-1:1")]);
    assert_eq!(books.faults(invoice(&["57.5 × Consulting @ 150"])), [held(QuantityVariance)]);
}

#[test]
fn a_lump_sum_is_billed_in_parts_up_to_its_amount() {
    let mut books = Books::default().order(&["service 1 × Office cleaning @ 3000"]);
    assert_eq!(books.book(invoice(&["1 × Office cleaning, January @ 1500"])), ["PO-1:1 0.5 1500.00"]);
    books.book(invoice(&["1 × Office cleaning, February @ 1560"]));
    assert_eq!(books.faults(invoice(&["1 × Office cleaning @ 0.01"])), [named(PriceVariance, "price:PO-1:1")]);
    assert_eq!(books.faults(invoice(&["1 × Office cleaning @ 540"]))[0], held(QuantityVariance));
}

#[test]
fn a_credit_note_releases_the_quantity_that_it_refunds() {
    for note in [credit(&["4 × Lamp @ 50"]), credit(&["-4 × Lamp @ 50"]), invoice(&["4 × Lamp @ -50"])] {
        let mut books = Books::delivered(&["10 × Lamp @ 50"]);
        books.book(invoice(&["10 × Lamp @ 50"]));
        assert_eq!(books.book(note), ["PO-1:1 -4 -200.00"]);
        assert_eq!(books.faults(invoice(&["5 × Lamp @ 50"]))[0], held(MissingReceipt));
        books.book(invoice(&["4 × Lamp @ 50"]));
    }
}

#[test]
fn a_credit_on_the_price_releases_no_quantity() {
    let mut books = Books::delivered(&["10 × Lamp @ 50"]);
    books.book(invoice(&["10 × Lamp @ 45"]));
    assert_eq!(books.book(credit(&["10 × Lamp @ 0.50"])), ["PO-1:1 0 -5.00"]);
    assert!(books.book(credit(&["1 × Goodwill @ 20"])).is_empty());
    assert_eq!(books.faults(invoice(&["1 × Lamp @ 50"]))[0], held(MissingReceipt));
    books.last().status = OrderStatus::Closed;
    assert_eq!(books.book(credit(&["2 × Lamp @ 45"])), ["PO-1:1 -2 -90.00"]);
}

#[test]
fn a_credit_note_releases_no_more_than_was_billed() {
    let mut books = Books::delivered(&["10 × Lamp @ 50", "service 1 × Assembly @ 200"]);
    assert_eq!(books.book(credit(&["10 × Lamp @ 50", "1 × Assembly @ 200"])), ["PO-1:1 0 -500.00"]);
    assert_eq!(books.faults(invoice(&["11 × Lamp @ 50"]))[0], held(MissingReceipt));
    assert_eq!(books.faults(invoice(&["2 × Assembly @ 200"]))[0], held(QuantityVariance));
    books.book(invoice(&["3 × Lamp @ 50"]));
    assert_eq!(books.book(credit(&["10 × Lamp @ 50"])), ["PO-1:1 -3 -500.00"]);
}

/// Whatever is ordered, received, returned and billed, what matches never exceeds what was kept or its price.
#[test]
fn no_sequence_of_matches_bills_more_than_was_received() {
    let mut random = fastrand::Rng::with_seed(4);
    let mut matched = 0;
    for _ in 0..200 {
        let ordered: Vec<String> = (0..3).map(|_| format!("{} × Lamp @ 50", random.u32(1..20))).collect();
        let mut books = Books::default().order(&ordered.iter().map(String::as_str).collect::<Vec<_>>());
        let (mut received, mut paid) = ([0; 3], Decimal::ZERO);
        for _ in 0..12 {
            let (at, quantity) = (random.usize(..3), random.u32(1..12));
            if random.bool() {
                books.record(ReceiptKind::Receipt, at as u32 + 1, quantity.into());
                received[at] += quantity;
                continue;
            }
            let text = format!("{quantity} × Lamp @ {}", [1, 49, 50, 51, 52][random.usize(..5)]);
            let document = if random.u8(..4) == 0 { credit(&[&text]) } else { invoice(&[&text]) };
            let result = books.check(document.clone());
            if result.matched {
                matched += 1;
                let sign = if document.document_type == DocumentType::CreditNote { dec!(-1) } else { dec!(1) };
                let allocated: Decimal = result.allocations.iter().map(|one| one.amount).sum();
                assert_eq!(allocated, sign * document.total.unwrap());
                paid += allocated;
                books.billed.extend(result.allocations);
            }
            for (line, received) in (1..).zip(received) {
                let billed: Decimal = books.billed.iter().filter(|one| one.line == line).map(|one| one.quantity).sum();
                assert!(Decimal::ZERO <= billed && billed <= received.into());
            }
            let released: Decimal = books.billed.iter().map(|one| one.quantity.min(Decimal::ZERO)).sum();
            // A unit that is credited at 49 and billed again at 51 gains 2.
            assert!(paid <= Decimal::from(received.iter().sum::<u32>() * 51) - released * dec!(2));
        }
    }
    assert!(matched > 300, "{matched}");
}
