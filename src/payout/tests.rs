use jiff::civil::date;
use rust_decimal::dec;

use super::nacha::Earlier;
use super::*;
use crate::domain::{NachaPayer, SepaPayer};

const IBAN: &str = "DE89370400440532013000";

fn heading() -> Heading<'static> {
    Heading { run_id: "run_1", created: date(2026, 3, 2).at(9, 5, 7, 0), execution_date: date(2026, 3, 3) }
}

fn euros(amount: Decimal) -> Transfer {
    Transfer {
        payment_id: "pay_1".into(),
        holder: "Müller & Söhne <b>\nŁódź".into(),
        account: AccountNumber::Iban { iban: IBAN.into(), bic: None },
        amount,
        currency: Currency::from_code("EUR").unwrap(),
        invoice_number: "R*7\\1".into(),
        reference: None,
    }
}

fn dollars(amount: Decimal, routing_number: &str, account_number: &str) -> Transfer {
    let (routing_number, account_number) = (routing_number.into(), account_number.into());
    let account = AccountNumber::Ach { routing_number, account_number, savings: amount < dec!(1) };
    Transfer { account, currency: Currency::from_code("USD").unwrap(), ..euros(amount) }
}

fn sepa_payer() -> SepaPayer {
    SepaPayer { name: "Seewerk".into(), iban: "de89 3704 0044 0532 0130 00".into(), bic: None, address: None }
}

fn nacha_payer() -> NachaPayer {
    NachaPayer {
        name: "Lakeside Works of Texas LLC".into(),
        company_id: "1234567890".into(),
        bank_name: "Prairie Bank".into(),
        routing_number: "123456780".into(),
        immediate_origin: None,
    }
}

fn sepa_texts(transfers: &[Transfer], element: &str) -> Vec<String> {
    let xml = String::from_utf8(sepa::write(&sepa_payer(), &heading(), transfers).unwrap().bytes).unwrap();
    let document = roxmltree::Document::parse(&xml).unwrap();
    document.descendants().filter(|node| node.has_tag_name(element)).map(|node| node.text().unwrap().into()).collect()
}

fn nacha_records(earlier: Earlier, transfers: &[Transfer]) -> Result<Vec<String>> {
    let file = nacha::write(&nacha_payer(), &heading(), earlier, transfers)?;
    Ok(String::from_utf8(file.bytes).unwrap().lines().map(Into::into).collect())
}

#[test]
fn a_sepa_file_has_exact_totals_and_only_permitted_text() {
    let long = Transfer { holder: "é".repeat(100), reference: Some("x".repeat(200)), ..euros(dec!(999999999.99)) };
    let transfers = [euros(dec!(0.1)), long];
    let texts = |element| sepa_texts(&transfers, element);
    assert_eq!(texts("InstdAmt"), ["0.10", "999999999.99"]);
    assert_eq!(texts("CtrlSum"), ["1000000000.09"; 2]);
    assert_eq!(texts("NbOfTxs"), ["2"; 2]);
    assert_eq!(texts("Nm"), ["Seewerk", "Seewerk", "Muller + Sohne b Lodz", &"e".repeat(70)]);
    assert_eq!(texts("Ustrd"), ["Invoice R 7 1", &"x".repeat(140)]);
    assert_eq!(texts("IBAN"), [IBAN; 3]);
    assert_eq!(texts("EndToEndId")[0], "pay-1");
}

#[test]
fn only_a_correct_creditor_reference_is_structured() {
    let with = |reference: &str| [Transfer { reference: Some(reference.into()), ..euros(dec!(1)) }];
    assert_eq!(sepa_texts(&with("RF18 5390 0754 7034"), "Ref"), ["RF18539007547034"]);
    assert!(sepa_texts(&with("RF18 5390 0754 7034"), "Ustrd").is_empty());
    assert_eq!(sepa_texts(&with("RF19 5390 0754 7034"), "Ustrd"), ["RF19 5390 0754 7034"]);
}

#[test]
fn what_a_bank_would_refuse_is_refused_and_never_adjusted() {
    let to = |iban: &str, bic: &str| {
        let account = AccountNumber::Iban { iban: iban.into(), bic: Some(bic.into()) };
        Transfer { account, ..euros(dec!(1)) }
    };
    let method = |transfer: &Transfer| transfer.method(&Payers::default()).map_err(|error| error.code);
    assert_eq!(method(&to(IBAN, "ABCDDEFF")), Ok(PayoutMethod::Sepa));
    assert_eq!(method(&dollars(dec!(99999999.99), "123456780", &"1".repeat(17))), Ok(PayoutMethod::Nacha));
    for transfer in [
        euros(dec!(0)),
        euros(dec!(-5)),
        euros(dec!(1.005)),
        euros(dec!(1000000000)),
        Transfer { holder: " <> ".into(), ..euros(dec!(1)) },
        Transfer { currency: Currency::from_code("GBP").unwrap(), ..euros(dec!(1)) },
        Transfer { currency: Currency::from_code("USD").unwrap(), ..euros(dec!(1)) },
        to("DE88370400440532013000", "ABCDDEFF"),
        to(&crate::specimen::bill::iban("TR", "0006100519786457841326"), "ABCDTRIS"),
        to(IBAN, "ABCD12FF"),
        dollars(dec!(-1), "123456780", "1"),
        dollars(dec!(100000000), "123456780", "1"),
        dollars(dec!(1), "123456781", "1"),
        dollars(dec!(1), "123456780", &"1".repeat(18)),
        dollars(dec!(1), "123456780", "1\n2"),
    ] {
        assert_eq!(method(&transfer), Err(Code::NotPayable), "{transfer:?}");
    }
}

#[test]
fn a_nacha_file_has_each_field_in_its_place() {
    let transfers = [dollars(dec!(12.5), "123456780", "4455"), dollars(dec!(0.07), "222222226", "99")];
    let records = nacha_records(Earlier { files_today: 1, entries: 40 }, &transfers).unwrap();
    let expected = [
        "1|01| 123456780|1234567890|260302|0905|B|094|10|1|Prairie Bank           |Lakeside Works of Texas|",
        "5|220|Lakeside Works o|                    |1234567890|CCD|INVOICE   |      |260303|   |1|12345678|0000001",
        "6|22|123456780|4455             |0000001250|R 7 1          |Muller + Sohne b Lodz |  |1|123456780000041",
        &format!("7|05|{:80}|0001|0000041", "RMR*IV*R 7 1**12.50\\"),
        "6|32|222222226|99               |0000000007|R 7 1          |Muller + Sohne b Lodz |  |1|123456780000042",
        &format!("7|05|{:80}|0001|0000042", "RMR*IV*R 7 1**0.07\\"),
        "8|220|000004|0034567900|000000000000|000000001257|1234567890|                         |12345678|0000001",
        "9|000001|000001|00000004|0034567900|000000000000|000000001257|",
        &"9".repeat(94),
        &"9".repeat(94),
    ];
    assert_eq!(records, expected.map(|record| format!("{:94}", record.replace('|', ""))));
    assert!(records.iter().all(|record| record.len() == 94));
}

#[test]
fn a_nacha_file_fills_whole_blocks_and_refuses_what_its_fields_cannot_hold() {
    let first = Earlier { files_today: 0, entries: 0 };
    let many = |count, amount| vec![dollars(amount, "322222223", "1"); count];
    for (count, blocks) in [(3, 1), (4, 2), (400, 81)] {
        let records = nacha_records(first, &many(count, dec!(1))).unwrap();
        let control = &records[2 * count + 3];
        assert_eq!((records.len(), control[7..13].parse()), (10 * blocks, Ok(blocks)));
        assert_eq!(control[21..31].parse(), Ok(32_222_222 * count % 10_000_000_000));
    }
    assert_eq!(nacha_records(first, &many(101, dec!(99999999.99))).unwrap_err().code, Code::LimitExceeded);
    assert_eq!(
        nacha_records(Earlier { files_today: 36, ..first }, &many(1, dec!(1))).unwrap_err().code,
        Code::LimitExceeded
    );
}

#[test]
fn a_mistyped_account_of_ours_is_named() {
    let sound = Payers { sepa: Some(sepa_payer()), nacha: Some(nacha_payer()), increase: None };
    assert_eq!(check_payers(&sound), Ok(()));
    let sepa = Some(SepaPayer { iban: "DE89370400440532013001".into(), ..sepa_payer() });
    assert!(check_payers(&Payers { sepa, ..sound.clone() }).unwrap_err().message.contains("payments.sepa.iban"));
    let nacha = Some(NachaPayer { company_id: "123".into(), ..nacha_payer() });
    assert!(check_payers(&Payers { nacha, ..sound }).unwrap_err().message.contains("payments.nacha.company_id"));
}
