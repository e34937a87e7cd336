//! SEPA credit transfers as pain.001.001.09. The schema takes wrong sums, bad check digits, long names, a third
//! decimal and any character, so all of that is enforced here.

use std::io;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::{BankFile, Heading, Transfer, bad_payer, decimal, is_permitted, name, plain};
use crate::domain::{AccountNumber, SepaPayer, code_key};
use crate::error::{Error, Result};
use crate::validate::iban_checksum_holds;

const NAMESPACE: &str = "urn:iso:std:iso:20022:tech:xsd:pain.001.001.09";
const COUNTRIES: &str = "AD AL AT BE BG CH CY CZ DE DK EE ES FI FR GB GI GR HR HU IE IS IT LI LT LU LV MC MD ME MK MT \
    NL NO PL PT RO RS SE SI SK SM VA";
const MOST_CENTS: u64 = 99_999_999_999;
const NAME_WIDTH: usize = 70;
const ID_WIDTH: usize = 35;
const REMITTANCE_WIDTH: usize = 140;

type Xml = Writer<Vec<u8>>;

pub(super) struct Debtor {
    name: String,
    iban: String,
    bic: Option<String>,
    /// Elements and their texts, in the schema's order.
    address: Vec<(&'static str, String)>,
}

pub(super) struct Credit {
    end_to_end_id: String,
    cents: u64,
    name: String,
    iban: String,
    bic: Option<String>,
    remittance: Remittance,
}

enum Remittance {
    /// ISO 11649, which the supplier's bank passes on as a field of its own.
    CreditorReference(String),
    Text(String),
}

pub fn write(payer: &SepaPayer, heading: &Heading, transfers: &[Transfer]) -> Result<BankFile> {
    let (debtor, id) = (Debtor::of(payer)?, identifier(heading.run_id)?);
    let credits = transfers.iter().map(Credit::of).collect::<Result<Vec<_>>>()?;
    let sum = decimal(credits.iter().map(|credit| credit.cents).sum());
    let totals = |xml: &mut Xml| {
        leaf(xml, "NbOfTxs", &credits.len().to_string())?;
        leaf(xml, "CtrlSum", &sum.to_string())
    };
    let initiation = |xml: &mut Xml| {
        within(xml, "GrpHdr", &|xml| {
            leaf(xml, "MsgId", &id)?;
            leaf(xml, "CreDtTm", &heading.created.strftime("%Y-%m-%dT%H:%M:%S").to_string())?;
            totals(xml)?;
            leaf(xml, "InitgPty/Nm", &debtor.name)
        })?;
        within(xml, "PmtInf", &|xml| {
            leaf(xml, "PmtInfId", &id)?;
            leaf(xml, "PmtMtd", "TRF")?;
            totals(xml)?;
            leaf(xml, "PmtTpInf/SvcLvl/Cd", "SEPA")?;
            leaf(xml, "ReqdExctnDt/Dt", &heading.execution_date.to_string())?;
            debtor.write(xml)?;
            leaf(xml, "ChrgBr", "SLEV")?;
            credits.iter().try_for_each(|credit| within(xml, "CdtTrfTxInf", &|xml| credit.write(xml)))
        })
    };
    let mut xml = Writer::new_with_indent(Vec::new(), ' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None))).map_err(Error::internal)?;
    let document = xml.create_element("Document").with_attribute(("xmlns", NAMESPACE));
    document.write_inner_content(|xml| within(xml, "CstmrCdtTrfInitn", &initiation)).map_err(Error::internal)?;
    let mut bytes = xml.into_inner();
    bytes.push(b'\n');
    Ok(BankFile { bytes, references: credits.into_iter().map(|credit| credit.end_to_end_id).collect() })
}

impl Debtor {
    pub(super) fn of(payer: &SepaPayer) -> Result<Self> {
        let mut address = Vec::new();
        if let Some(given) = &payer.address {
            let country = code_key(&given.country);
            if country.len() != 2 || !country.bytes().all(|byte| byte.is_ascii_uppercase()) {
                return Err(bad_payer("sepa.address.country", "a code of two letters, such as DE"));
            }
            let town = name(&given.town, 35).ok_or_else(|| bad_payer("sepa.address.town", "a name"))?;
            address.extend(given.street.as_ref().and_then(|street| name(street, 70)).map(|text| ("StrtNm", text)));
            address.extend(given.postcode.as_ref().and_then(|code| name(code, 16)).map(|text| ("PstCd", text)));
            address.extend([("TwnNm", town), ("Ctry", country)]);
        }
        let bic = payer.bic.as_ref().map(|text| bic(text).ok_or_else(|| bad_payer("sepa.bic", "a BIC")));
        Ok(Self {
            name: name(&payer.name, NAME_WIDTH).ok_or_else(|| bad_payer("sepa.name", "a name"))?,
            iban: iban(&payer.iban).ok_or_else(|| bad_payer("sepa.iban", "a correct IBAN of a SEPA country"))?,
            bic: bic.transpose()?,
            address,
        })
    }

    fn write(&self, xml: &mut Xml) -> io::Result<()> {
        within(xml, "Dbtr", &|xml| {
            leaf(xml, "Nm", &self.name)?;
            if self.address.is_empty() {
                return Ok(());
            }
            within(xml, "PstlAdr", &|xml| self.address.iter().try_for_each(|(element, text)| leaf(xml, element, text)))
        })?;
        leaf(xml, "DbtrAcct/Id/IBAN", &self.iban)?;
        match &self.bic {
            Some(bic) => leaf(xml, "DbtrAgt/FinInstnId/BICFI", bic),
            None => leaf(xml, "DbtrAgt/FinInstnId/Othr/Id", "NOTPROVIDED"),
        }
    }
}

impl Credit {
    pub(super) fn of(transfer: &Transfer) -> Result<Self> {
        let AccountNumber::Iban { iban: number, bic: code } = &transfer.account else {
            return Err(transfer.unfit("the supplier's account has no IBAN"));
        };
        let code = code.as_ref().map(|text| bic(text).ok_or_else(|| transfer.unfit("the account's BIC is malformed")));
        Ok(Self {
            end_to_end_id: identifier(&transfer.payment_id)?,
            cents: transfer.cents("EUR", MOST_CENTS)?,
            name: transfer.holder(NAME_WIDTH)?,
            iban: iban(number).ok_or_else(|| transfer.unfit("the account is not a correct IBAN of a SEPA country"))?,
            bic: code.transpose()?,
            remittance: Remittance::of(transfer),
        })
    }

    fn write(&self, xml: &mut Xml) -> io::Result<()> {
        leaf(xml, "PmtId/EndToEndId", &self.end_to_end_id)?;
        within(xml, "Amt", &|xml| {
            let amount = xml.create_element("InstdAmt").with_attribute(("Ccy", "EUR"));
            amount.write_text_content(BytesText::new(&decimal(self.cents).to_string())).map(drop)
        })?;
        self.bic.iter().try_for_each(|bic| leaf(xml, "CdtrAgt/FinInstnId/BICFI", bic))?;
        leaf(xml, "Cdtr/Nm", &self.name)?;
        leaf(xml, "CdtrAcct/Id/IBAN", &self.iban)?;
        match &self.remittance {
            Remittance::Text(text) => leaf(xml, "RmtInf/Ustrd", text),
            Remittance::CreditorReference(reference) => within(xml, "RmtInf/Strd/CdtrRefInf", &|xml| {
                within(xml, "Tp", &|xml| leaf(xml, "CdOrPrtry/Cd", "SCOR").and_then(|()| leaf(xml, "Issr", "ISO")))?;
                leaf(xml, "Ref", reference)
            }),
        }
    }
}

impl Remittance {
    fn of(transfer: &Transfer) -> Self {
        let asked = transfer.reference.as_deref().unwrap_or_default();
        let key = code_key(asked);
        // The check is an IBAN's, and zeros after the check digits do not alter it.
        let checks = |(head, rest): (&str, &str)| iban_checksum_holds(&format!("{head}{rest:0>21}"));
        if key.starts_with("RF") && (5..=25).contains(&key.len()) && key.split_at_checked(4).is_some_and(checks) {
            return Self::CreditorReference(key);
        }
        let text = name(asked, REMITTANCE_WIDTH);
        Self::Text(text.unwrap_or_else(|| plain(&format!("Invoice {}", transfer.invoice_number), REMITTANCE_WIDTH)))
    }
}

/// One of our ids, whose underscore SEPA does not permit.
fn identifier(id: &str) -> Result<String> {
    let id = id.replace('_', "-");
    let sound = id.len() <= ID_WIDTH && id.chars().all(is_permitted) && id.split('/').all(|part| !part.is_empty());
    if sound { Ok(id) } else { Err(Error::internal(format_args!("{id:?} cannot be a SEPA identifier"))) }
}

fn iban(text: &str) -> Option<String> {
    let iban = code_key(text);
    let (country, check_digits) = (iban.get(..2)?, iban.get(2..4)?);
    let sound = COUNTRIES.split(' ').any(|member| member == country)
        && check_digits.bytes().all(|byte| byte.is_ascii_digit())
        && iban.len() <= 34
        && iban_checksum_holds(&iban);
    sound.then_some(iban)
}

fn bic(text: &str) -> Option<String> {
    let bic = code_key(text);
    let sound =
        matches!(bic.len(), 8 | 11) && bic.is_ascii() && bic[4..6].bytes().all(|byte| byte.is_ascii_uppercase());
    sound.then_some(bic)
}

/// `path` names elements, each inside the one before.
fn within(xml: &mut Xml, path: &str, content: &dyn Fn(&mut Xml) -> io::Result<()>) -> io::Result<()> {
    match path.split_once('/') {
        Some((outer, rest)) => within(xml, outer, &|xml| within(xml, rest, content)),
        None => xml.create_element(path).write_inner_content(content).map(drop),
    }
}

fn leaf(xml: &mut Xml, path: &str, text: &str) -> io::Result<()> {
    within(xml, path, &|xml| xml.write_event(Event::Text(BytesText::new(text))))
}
