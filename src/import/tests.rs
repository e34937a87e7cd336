//! Files as people, spreadsheets and ERPs save them give the entries of a clean one, or a fault that names the cause.

use jiff::civil::date;
use rust_decimal::dec;

use super::*;
use crate::domain::NewOrderLine;

const CLEAN: &str = "order_number,supplier_id,order_date,currency,description,quantity,unit_price
PO-1,S-1,2026-03-02,EUR,\"Lampe, groß\",1200,48.5
PO-1,S-1,2026-03-02,EUR,Desk,2,1615
PO-2,S-2,2026-03-16,EUR,Screw,3,0.125
";

fn read_with(kind: Kind, bytes: &[u8], options: &Options) -> Result<Vec<Entry>, String> {
    let Parsed { entries, faults, .. } = parse(bytes, kind, options).map_err(|error| error.to_string())?;
    refusal(faults)
        .map_or(Ok(entries.into_iter().map(|located| located.entry).collect()), |error| Err(error.to_string()))
}

fn read(kind: Kind, text: &str) -> Result<Vec<Entry>, String> {
    read_with(kind, text.as_bytes(), &Options::default())
}

#[track_caller]
fn assert_fault(kind: Kind, text: &str, expected: &str) {
    let error = read(kind, text).unwrap_err();
    assert!(error.contains(expected), "{error}");
}

#[track_caller]
fn first_line(text: &str, options: &Options) -> NewOrderLine {
    match read_with(Kind::Orders, text.as_bytes(), options).unwrap().remove(0) {
        Entry::Order(mut order, _) => order.lines.remove(0),
        other => panic!("{other:?}"),
    }
}

#[test]
fn every_spelling_of_a_file_gives_the_same_orders() {
    let line = first_line(CLEAN, &Options::default());
    assert_eq!(
        (line.description.as_deref(), line.quantity, line.unit_price),
        (Some("Lampe, groß"), dec!(1200), dec!(48.5))
    );
    let german = "\u{feff}sep=;\r\nBestellungen;;\r\n\r\nBestellnummer;Lieferant;Datum;Währung;Bezeichnung;Menge;Preis;Notiz\r\n\
        PO-1;S-1;02.03.26;eur;Lampe, groß;1.200;48,50 €;\r\n;;;;Desk;2;1.615,00 €;eilig\r\n;;;;;;;\r\n\
        PO-2 ;S-2;16.03.2026 00:00;EUR;Screw;3,000;0,125;\r\nSumme;;;;;1.205;;\r\n";
    let american = "PO #\tVendor\tPO Date\tItem Description\tQty\tUnit Price (EUR)\r\
        PO-1\tS-1\t3/2/2026\tLampe, groß\t1,200\t48.50\rPO-2\tS-2\t3/16/2026\tScrew\t3\t1.25E-01\r\
        PO #\tVendor\tPO Date\tItem Description\tQty\tUnit Price (EUR)\rPO-1\tS-1\tMar 2, 2026\tDesk\t2.0\t1 615";
    let pasted = format!("```\n{}# exported today\n```", CLEAN.replace("1200", "１２００"));
    for text in [german, american, &pasted, &CLEAN.replace("2026-03-02", "46083").replace("2026-03-16", "20260316")] {
        assert_eq!(read(Kind::Orders, text), read(Kind::Orders, CLEAN), "{text}");
    }
}

#[test]
fn another_encoding_is_read_by_its_mark_or_its_name() {
    let utf16: Vec<u8> = "\u{feff}".encode_utf16().chain(CLEAN.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    assert_eq!(read_with(Kind::Orders, &utf16, &Options::default()), read(Kind::Orders, CLEAN));
    let western = encoding_rs::WINDOWS_1252.encode(CLEAN).0;
    assert!(read_with(Kind::Orders, &western, &Options::default()).unwrap_err().contains("--encoding"));
    let named = Options { encoding: Some("windows-1252".into()), ..Options::default() };
    assert_eq!(read_with(Kind::Orders, &western, &named), read(Kind::Orders, CLEAN));
}

#[test]
fn what_can_be_read_in_two_ways_is_never_guessed() {
    let text = "po,supplier,currency,description,qty,price\nPO-1,S-1,EUR,Lamp,1.200,48";
    assert_fault(Kind::Orders, text, "Row 2, column E (qty): \"1.200\" may be 1.2 or 1200.");
    let comma = Options { decimal_mark: Some(DecimalMark::Comma), ..Options::default() };
    assert_eq!(first_line(text, &comma).quantity, dec!(1200));

    let text = "po,date,qty\nPO-1,01/02/2026,5";
    assert_fault(Kind::Receipts, text, "may be 2026-02-01 or 2026-01-02");
    let options = Options { date_order: Some(DateOrder::MonthFirst), ..Options::default() };
    let entries = read_with(Kind::Receipts, text.as_bytes(), &options).unwrap();
    assert!(matches!(&entries[..], [Entry::Receipt(_, receipt)] if receipt.date == Some(date(2026, 1, 2))));
}

#[test]
fn each_fault_is_named_by_the_row_that_a_spreadsheet_shows() {
    let text = "po,supplier,currency,description,qty,price\r\n\r\nPO-1,S-1,EUR,\"Two\r\nlines\",ten,48\r\n\
        PO-2,S-1,EUR,Lamp,1,48,50\r\nPO-3,S-1,EUR,Lamp,1,$48\r\n1.23457E+11,S-1,EUR,Lamp,1,4\r\nPO-5,S-1,EUR,Lamp,1,#REF!\r\n\
        PO-6,S-1,EUR,Lamp,1,4\r\nPO-6,S-2,EUR,Desk,1,4\r\nPO-7,S-1,EUR,Lamp,1,";
    for expected in [
        "Row 3, column E (qty): \"ten\" is not a number.",
        "Row 4: It has more cells than there are headings.",
        "Row 5, column F (price): The amount is not in EUR",
        "Row 6, column A (po): A spreadsheet has changed this code.",
        "Row 7, column F (price): The cell holds \"#REF!\".",
        "Row 9, column B (supplier): It differs from row 8",
        "Row 10, column F (price): The cell is empty.",
    ] {
        assert_fault(Kind::Orders, text, expected);
    }
    assert_fault(Kind::Orders, "po,supplier,qty,Price (incl. VAT)\n", "Row 1: There is no column for unit_price.");
    assert_fault(Kind::Items, "sku,name,name\n", "Columns B (name) and C (name) name the same field.");
    assert_fault(Kind::Items, "sku,name\nA,\"Lamp\nB,Desk\n", "Row 2: A quotation mark opens and is never closed.");
    assert_fault(Kind::Items, "sku,name\nA,Lamp\na,Desk\n", "Row 2 has the same one with other values.");
    assert_fault(Kind::Receipts, "po,date,line,qty\n1,2026-01-02,1,5\n1,2026-01-02,1,5", "It repeats row 2.");
    assert_fault(Kind::CostCentres, "code,year,budget\nA,2026,", "Row 2, column C (budget): The cell is empty.");
    assert_fault(Kind::Items, "", "The file is empty.");
    assert_fault(Kind::Items, "PK\x03\x04 cut off", "no readable XLSX");
}

#[test]
fn an_amount_checks_the_price_and_settles_the_discount() {
    let file =
        |cells: &str| format!("po,supplier,currency,description,qty,price,discount,amount\n1,S,EUR,Lamp,{cells}");
    for cells in ["10,50,10%,", "10,50,10,450", "10,50,0.1,450", "10,45,,450.00"] {
        assert_eq!(first_line(&file(cells), &Options::default()).unit_price, dec!(45), "{cells}");
    }
    assert_fault(Kind::Orders, &file("10,50,0.1,"), "column G (discount)");
    assert_fault(Kind::Orders, &file("1000,50,,500"), "1000 at 50 does not come to 500.");
}

#[test]
fn an_sap_list_names_the_line_item_and_a_return_by_its_movement() {
    let text = "Material Document|Purchase Order|Item|Material|Movement Type|Posting Date|Quantity\n\
        5002|4500017|00010|M-1|122|09.04.2026|2-\n5001|4500017|00010|M-1|101|07.04.2026|15";
    let entries = read(Kind::Receipts, text).unwrap();
    let [Entry::Receipt(ReceiptKind::Receipt, came), Entry::Receipt(ReceiptKind::Return, went)] = &entries[..] else {
        panic!("{entries:?}")
    };
    assert_eq!((came.lines[0].line, came.lines[0].quantity, went.lines[0].quantity), (Some(10), dec!(15), dec!(2)));
}

#[test]
fn a_supplier_called_total_is_no_sum() {
    let names = |text| -> Vec<String> {
        let name = |entry| if let Entry::Supplier { supplier, .. } = entry { Some(supplier.name) } else { None };
        read(Kind::Suppliers, text).unwrap().into_iter().filter_map(name).collect()
    };
    assert_eq!(names("Vendor No.,Name\n17,Total\n18,Alder\nTotal,2"), ["Total", "Alder"]);
    assert_eq!(names("Vendor\nAlder"), ["Alder"]);
    assert_eq!(names("Vendor,Vendor Name\n17,Alder"), ["Alder"]);
}
