//! A one-line UBL invoice without tax, so that every expected figure can be worked out by eye.

use rust_decimal::{Decimal, dec};

pub const SELLER: &str = "Heron Paper Ltd";
pub const BUYER: &str = "Lakeside Works Ltd";
pub const IBAN: &str = "DE89370400440532013000";
pub const OTHER_IBAN: &str = "GB82WEST12345698765432";

#[derive(Debug, Clone)]
pub struct Bill {
    pub number: String,
    pub date: String,
    pub seller: &'static str,
    pub buyer: &'static str,
    pub order: Option<&'static str>,
    pub quantity: u32,
    pub price: Decimal,
    /// Added to the printed total alone.
    pub error: Decimal,
    pub prepaid: Decimal,
    pub iban: Option<&'static str>,
    pub direct_debit: bool,
    pub currency: &'static str,
    /// Makes it a credit note, for the invoice with this number.
    pub credits: Option<String>,
    /// Changes the bytes and nothing else.
    pub note: String,
}

/// Reams of paper on PO-1 at the ordered price. Bills with different numbers have different dates.
pub fn bill(number: u16, quantity: u32) -> Bill {
    Bill {
        number: format!("HP-{number:04}"),
        date: (jiff::civil::date(2026, 1, 1) + jiff::Span::new().days(number)).to_string(),
        seller: SELLER,
        buyer: BUYER,
        order: Some("PO-1"),
        quantity,
        price: dec!(10.00),
        error: Decimal::ZERO,
        prepaid: Decimal::ZERO,
        iban: None,
        direct_debit: false,
        currency: "EUR",
        credits: None,
        note: String::new(),
    }
}

impl Bill {
    pub fn net(&self) -> Decimal {
        self.price * Decimal::from(self.quantity)
    }

    pub fn xml(&self) -> String {
        let Self { number, date, seller, buyer, quantity, price, prepaid, currency, note, .. } = self;
        let (root, counted, code) =
            if self.credits.is_some() { ("CreditNote", "Credited", 381) } else { ("Invoice", "Invoiced", 380) };
        let (net, total) = (self.net(), self.net() + self.error);
        let (due, means) = (total - prepaid, if self.direct_debit { 59 } else { 58 });
        let identified = |name: &str, id: Option<&str>| {
            id.map(|id| format!("<cac:{name}><cbc:ID>{id}</cbc:ID></cac:{name}>")).unwrap_or_default()
        };
        let order = identified("OrderReference", self.order);
        let credited = identified("InvoiceDocumentReference", self.credits.as_deref());
        let account = identified("PayeeFinancialAccount", self.iban);
        let party = |name| format!("<cac:Party><cac:PartyName><cbc:Name>{name}</cbc:Name></cac:PartyName></cac:Party>");
        let (seller, buyer, ubl) = (party(seller), party(buyer), "urn:oasis:names:specification:ubl:schema:xsd");
        format!(
            r#"<{root} xmlns="{ubl}:{root}-2" xmlns:cac="{ubl}:CommonAggregateComponents-2" xmlns:cbc="{ubl}:CommonBasicComponents-2">
              <cbc:ID>{number}</cbc:ID><cbc:IssueDate>{date}</cbc:IssueDate>
              <cbc:{root}TypeCode>{code}</cbc:{root}TypeCode><cbc:Note>{note}</cbc:Note>
              <cbc:DocumentCurrencyCode>{currency}</cbc:DocumentCurrencyCode>
              {order}<cac:BillingReference>{credited}</cac:BillingReference>
              <cac:AccountingSupplierParty>{seller}</cac:AccountingSupplierParty>
              <cac:AccountingCustomerParty>{buyer}</cac:AccountingCustomerParty>
              <cac:PaymentMeans><cbc:PaymentMeansCode>{means}</cbc:PaymentMeansCode>{account}</cac:PaymentMeans>
              <cac:LegalMonetaryTotal>
                <cbc:LineExtensionAmount>{net}</cbc:LineExtensionAmount>
                <cbc:TaxInclusiveAmount>{total}</cbc:TaxInclusiveAmount>
                <cbc:PrepaidAmount>{prepaid}</cbc:PrepaidAmount><cbc:PayableAmount>{due}</cbc:PayableAmount>
              </cac:LegalMonetaryTotal>
              <cac:{root}Line>
                <cbc:{counted}Quantity>{quantity}</cbc:{counted}Quantity>
                <cbc:LineExtensionAmount>{net}</cbc:LineExtensionAmount>
                <cac:Item><cbc:Name>Copy paper</cbc:Name></cac:Item>
                <cac:Price><cbc:PriceAmount>{price}</cbc:PriceAmount></cac:Price>
              </cac:{root}Line>
            </{root}>"#
        )
    }
}
