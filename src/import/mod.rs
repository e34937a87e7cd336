//! From a CSV or XLSX file to ledger entries. A value is read in the one way that the file allows, or it is a fault
//! that names its row and column; it is never guessed.

mod columns;
mod dates;
mod entries;
mod grid;
mod numbers;
mod row;
mod table;

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::{
    Currency, DateOrder, NewAccount, NewCostCentre, NewItem, NewOrder, NewReceipt, NewSupplier, OrderStatus,
    ReceiptKind,
};
use crate::error::{Code, Error, Result};
pub use table::Table;

const MAX_FAULTS_SHOWN: usize = 50;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Suppliers,
    Items,
    CostCentres,
    Orders,
    Receipts,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum DecimalMark {
    Point,
    Comma,
}

/// Settles what a file leaves open. It never overrides what the file says.
#[derive(Debug, Clone, Default)]
pub struct Options {
    pub sheet: Option<String>,
    pub encoding: Option<String>,
    pub decimal_mark: Option<DecimalMark>,
    pub date_order: Option<DateOrder>,
    pub currency: Option<Currency>,
}

#[derive(Debug, PartialEq)]
pub enum Entry {
    Supplier { supplier: NewSupplier, account: Option<NewAccount>, hold: Option<String> },
    Item(NewItem),
    CostCentre(NewCostCentre),
    Order(NewOrder, Option<OrderStatus>),
    Receipt(ReceiptKind, NewReceipt),
}

/// An entry, and the row that each of its lines came from.
pub struct Located {
    pub entry: Entry,
    pub rows: Vec<usize>,
}

#[derive(Debug)]
pub struct Fault {
    /// As a spreadsheet numbers it.
    row: usize,
    column: Option<String>,
    message: String,
}

pub struct Parsed {
    pub table: Table,
    /// Those whose rows all could be read.
    pub entries: Vec<Located>,
    pub faults: Vec<Fault>,
}

pub fn parse(bytes: &[u8], kind: Kind, options: &Options) -> Result<Parsed> {
    let table = Table::read(bytes, kind, options)?;
    let (entries, faults) = entries::of(&table, kind);
    Ok(Parsed { table, entries, faults })
}

/// One error for all the faults, if there are any: the first is its cause, and the others follow in `next`.
pub fn refusal(mut faults: Vec<Fault>) -> Option<Error> {
    faults.sort_by_key(|fault| fault.row);
    let (first, others) = faults.split_first()?;
    let mut next = String::from(match others {
        [] => "Mend it and import the file again.",
        _ => "Mend it and the following, and import the file again.",
    });
    for fault in others.iter().take(MAX_FAULTS_SHOWN) {
        next += &format!("\n{fault}");
    }
    if others.len() > MAX_FAULTS_SHOWN {
        next += &format!("\nThere are {} more.", others.len() - MAX_FAULTS_SHOWN);
    }
    Some(Error::new(Code::InvalidArgument, format!("Nothing was imported. {first}"), next))
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.column {
            Some(column) => write!(f, "Row {}, column {column}: {}", self.row, self.message),
            None => write!(f, "Row {}: {}", self.row, self.message),
        }
    }
}

#[cfg(test)]
mod tests;
