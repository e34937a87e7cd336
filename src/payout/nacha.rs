//! ACH credits as a NACHA file: one CCD batch, each entry with one addenda record, 94 characters a record.

use super::{BankFile, Heading, Transfer, bad_payer, decimal, name, plain};
use crate::domain::{AccountNumber, NachaPayer};
use crate::error::{Code, Error, Result};
use crate::validate::routing_checksum_holds;

const RECORD_WIDTH: usize = 94;
const RECORDS_PER_BLOCK: usize = 10;
const MOST_CENTS: u64 = 9_999_999_999;
const MOST_CENTS_IN_FILE: u64 = 999_999_999_999;
/// The batch control counts entries and addenda in six digits.
const MOST_ENTRIES: usize = 499_999;
/// Leaves room for a whole file within a trace number's seven digits.
const TRACE_CYCLE: usize = 9_500_000;
const MODIFIERS: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
pub(super) const COMPANY_WIDTH: usize = 16;

/// What keeps a file and its entries apart from earlier ones, which a bank would take for duplicates.
#[derive(Clone, Copy)]
pub struct Earlier {
    pub files_today: usize,
    pub entries: usize,
}

pub(super) struct Originator {
    name: String,
    company_id: String,
    origin: String,
    bank_name: String,
    routing_number: String,
}

pub(super) struct Entry {
    pub routing_number: String,
    pub account_number: String,
    pub savings: bool,
    pub cents: u64,
    pub name: String,
    pub invoice_number: String,
    /// An X12 remittance segment, which is what an addenda record of a CCD entry holds.
    pub remittance: String,
}

pub fn write(payer: &NachaPayer, heading: &Heading, earlier: Earlier, transfers: &[Transfer]) -> Result<BankFile> {
    let Originator { name, company_id, origin, bank_name, routing_number } = Originator::of(payer)?;
    let entries = transfers.iter().map(Entry::of).collect::<Result<Vec<_>>>()?;
    let credits: u64 = entries.iter().map(|entry| entry.cents).sum();
    if entries.len() > MOST_ENTRIES || credits > MOST_CENTS_IN_FILE {
        let message = format!("A NACHA file holds {MOST_ENTRIES} payments and {} USD.", decimal(MOST_CENTS_IN_FILE));
        return Err(Error::new(Code::LimitExceeded, message, "Release fewer payments at a time, with payment_ids."));
    }
    let modifier = MODIFIERS.chars().nth(earlier.files_today).ok_or_else(|| {
        Error::new(Code::LimitExceeded, "NACHA can tell only 36 files of one day apart.", "Release this run tomorrow.")
    })?;
    let (created, effective) = (heading.created.strftime("%y%m%d%H%M"), heading.execution_date.strftime("%y%m%d"));
    let (bank, company, blank) = (&routing_number[..8], plain(&name, COMPANY_WIDTH), "");
    let mut records = vec![
        format!("101 {routing_number}{origin:>10}{created}{modifier}094101{bank_name:23}{name:23}{blank:8}"),
        format!("5220{company:16}{blank:20}{company_id}CCDINVOICE   {blank:6}{effective}{blank:3}1{bank}0000001"),
    ];
    let (mut references, mut hash) = (Vec::new(), 0);
    for (entry, sequence) in entries.iter().zip(earlier.entries % TRACE_CYCLE + 1..) {
        let Entry { routing_number, account_number, savings, cents, name, invoice_number, remittance } = entry;
        let (code, trace) = (if *savings { 32 } else { 22 }, format!("{bank}{sequence:07}"));
        records.push(format!(
            "6{code}{routing_number}{account_number:17}{cents:010}{invoice_number:15}{name:22}  1{trace}"
        ));
        records.push(format!("705{remittance:80}0001{sequence:07}"));
        hash = (hash + routing_number[..8].parse::<u64>().map_err(Error::internal)?) % 10_000_000_000;
        references.push(trace);
    }
    let (count, sums) = (2 * entries.len(), format!("{hash:010}{:012}{credits:012}", 0));
    records.push(format!("8220{count:06}{sums}{company_id}{blank:25}{bank}0000001"));
    let blocks = (records.len() + 1).div_ceil(RECORDS_PER_BLOCK);
    records.push(format!("9000001{blocks:06}{count:08}{sums}{blank:39}"));
    records.resize(blocks * RECORDS_PER_BLOCK, "9".repeat(RECORD_WIDTH));
    Ok(BankFile { bytes: (records.join("\n") + "\n").into_bytes(), references })
}

impl Originator {
    pub(super) fn of(payer: &NachaPayer) -> Result<Self> {
        let code = |key, text: &str, shortest: usize| {
            let sound = (shortest..=10).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_alphanumeric());
            sound.then(|| text.to_owned()).ok_or_else(|| bad_payer(key, "the ten letters or digits that the bank gave"))
        };
        if !routing_checksum_holds(&payer.routing_number) {
            return Err(bad_payer("nacha.routing_number", "a correct routing number of nine digits"));
        }
        Ok(Self {
            name: name(&payer.name, 23).ok_or_else(|| bad_payer("nacha.name", "a name"))?,
            company_id: code("nacha.company_id", &payer.company_id, 10)?,
            origin: code(
                "nacha.immediate_origin",
                payer.immediate_origin.as_ref().unwrap_or(&payer.company_id).trim(),
                9,
            )?,
            bank_name: name(&payer.bank_name, 23).ok_or_else(|| bad_payer("nacha.bank_name", "a name"))?,
            routing_number: payer.routing_number.clone(),
        })
    }
}

impl Entry {
    pub(super) fn of(transfer: &Transfer) -> Result<Self> {
        let AccountNumber::Ach { routing_number, account_number, savings } = transfer.account.clone() else {
            return Err(transfer.unfit("the supplier's account has no US routing number"));
        };
        if !routing_checksum_holds(&routing_number) {
            return Err(transfer.unfit("the account's routing number fails its check digit"));
        }
        let permitted = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'-';
        if !(1..=17).contains(&account_number.len()) || !account_number.bytes().all(permitted) {
            return Err(transfer.unfit("the account number is not 1 to 17 letters or digits"));
        }
        let cents = transfer.cents("USD", MOST_CENTS)?;
        let quoted = transfer.reference.as_ref().and_then(|reference| name(reference, 50));
        let quoted = quoted.unwrap_or_else(|| plain(&transfer.invoice_number, 50));
        Ok(Self {
            routing_number,
            account_number,
            savings,
            cents,
            name: transfer.holder(22)?,
            invoice_number: plain(&transfer.invoice_number, 15),
            remittance: format!("RMR*IV*{quoted}**{}\\", decimal(cents)),
        })
    }
}
