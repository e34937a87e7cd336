//! From rows to entries. The rows of one order or receipt need not stand together, and must agree about it.

use std::collections::{HashMap, HashSet};

use jiff::civil::Date;
use rust_decimal::{Decimal, dec};

use super::grid::Cell;
use super::row::{Read, Row};
use super::{Entry, Fault, Kind, Located, Table};
use crate::domain::{
    Budget, LineKind, NewAccount, NewCostCentre, NewItem, NewOrder, NewOrderLine, NewReceipt, NewReceiptLine,
    NewSupplier, OrderStatus, ReceiptKind, name_of, words,
};

const NO: &str = "no|n|false|0|nein|falsch|non";
const LINE_KINDS: &[(LineKind, &str)] = &[
    (
        LineKind::Goods,
        "goods|good|item|material|product|stock|inventory|non inventory|consumable|storable product|ware",
    ),
    (LineKind::Service, "service|services|dienstleistung"),
    (LineKind::Freight, "freight|shipping|charge|fracht"),
];
const ORDER_STATUSES: &[(OrderStatus, &str)] = &[
    (
        OrderStatus::Open,
        "open|approved|released|issued|to receive and bill|to receive|to bill|partially received|received|offen",
    ),
    (OrderStatus::Closed, "closed|completed|complete|billed|fully billed|on hold|geschlossen"),
    (OrderStatus::Cancelled, "cancelled|canceled|void|deleted|storniert"),
];
/// The numbers are SAP's movement types; yes and no answer a heading such as `Is Return`.
const RECEIPT_KINDS: &[(ReceiptKind, &str)] = &[
    (ReceiptKind::Receipt, "receipt|goods receipt|delivery|in|101|123|no|false|0"),
    (ReceiptKind::Return, "return|goods return|reversal|out|102|122|yes|true|1"),
];
const ACTIVE: &[(bool, &str)] = &[
    (true, "active|yes|y|true|1|x|approved|enabled|aktiv|ja"),
    (false, "inactive|no|n|false|0|blocked|on hold|hold|disabled|archived|nein"),
];

#[derive(Default)]
struct Collected {
    entries: Vec<Located>,
    /// Where the entry of each order, receipt, item or budget stands.
    places: HashMap<String, usize>,
    /// The entry that a row without a number of its own continues.
    last: Option<String>,
    /// The entries that lack a row which could not be read.
    spoiled: HashSet<String>,
}

pub fn of(table: &Table, kind: Kind) -> (Vec<Located>, Vec<Fault>) {
    let (mut collected, mut faults) = (Collected::default(), Vec::new());
    for line in &table.lines {
        let row = Row { table, line };
        let read = match kind {
            _ if table.overflows(line) => Err(table.fault(
                line.row,
                None,
                "It has more cells than there are headings. Put a cell with a comma in quotes.",
            )),
            Kind::Suppliers => supplier(row).map(|entry| collected.push(row, entry)),
            Kind::Items => item(row, &mut collected),
            Kind::CostCentres => cost_centre(row, &mut collected),
            Kind::Orders => order_line(row, &mut collected),
            Kind::Receipts => receipt_line(row, &mut collected),
        };
        if let Err(fault) = read {
            faults.push(fault);
            collected.spoiled.extend(collected.last.clone());
        }
    }
    let spoiled: HashSet<usize> =
        collected.spoiled.iter().filter_map(|key| collected.places.get(key).copied()).collect();
    let whole = collected.entries.into_iter().enumerate().filter(|(at, _)| !spoiled.contains(at));
    let mut entries: Vec<Located> = whole.map(|(_, entry)| entry).collect();
    // Goods come in before they go back, however the file is sorted.
    let is_return = |located: &Located| matches!(located.entry, Entry::Receipt(ReceiptKind::Return, _));
    entries.sort_by_key(is_return);
    // A return cannot be judged while its receipt may be among the faults.
    entries.retain(|located| faults.is_empty() || !is_return(located));
    (entries, faults)
}

impl Collected {
    fn push(&mut self, row: Row, entry: Entry) {
        self.entries.push(Located { entry, rows: vec![row.line.row] });
    }

    fn get(&mut self, key: &str) -> Option<&mut Located> {
        self.places.get(key).map(|&at| &mut self.entries[at])
    }

    fn insert(&mut self, key: String, row: Row, entry: Entry) {
        self.places.insert(key, self.entries.len());
        self.push(row, entry);
    }

    /// For what takes one row. A second one may only repeat it.
    fn insert_once(&mut self, key: String, row: Row, field: &str, entry: Entry) -> Read<()> {
        match self.get(&key) {
            Some(first) if first.entry != entry => {
                return Err(row.fault(field, format!("Row {} has the same one with other values.", first.rows[0])));
            }
            Some(_) => {}
            None => self.insert(key, row, entry),
        }
        Ok(())
    }
}

fn supplier(row: Row) -> Read<Entry> {
    let supplier = NewSupplier {
        supplier_id: row.code("supplier_id")?,
        name: row.required("name", Row::text)?,
        aliases: row.list("aliases", &[';', '|', '\n'])?,
        tax_ids: row.list("tax_ids", &[';', '|', '\n', ','])?,
        cost_centre: row.code("cost_centre")?,
    };
    let blocked = row.text("hold")?.filter(|text| !NO.split('|').any(|no| words(text) == [no]));
    let hold = match (blocked, row.choice("active", ACTIVE)?) {
        (Some(text), _) => Some(format!("The imported file marks it as held ({text}).")),
        (None, Some(false)) => Some("The imported file marks it as not active.".into()),
        (None, _) => None,
    };
    Ok(Entry::Supplier { supplier, account: account(row)?, hold })
}

fn account(row: Row) -> Read<Option<NewAccount>> {
    let holder = row.text("holder")?;
    // Where there is an IBAN, the national numbers beside it say the same.
    if let Some(iban) = row.text("iban")? {
        return Ok(Some(NewAccount { iban: Some(iban), bic: row.code("bic")?, holder, ..NewAccount::default() }));
    }
    let (routing_number, bank_code) = (row.code("routing_number")?, row.code("bank_code")?);
    // With no bank beside it, an account number is ours with the supplier.
    if routing_number.is_none() && bank_code.is_none() {
        return Ok(None);
    }
    for field in ["account_number", "bank_code"] {
        if let Some(Cell::Number(_)) = row.cell(field)? {
            return Err(
                row.fault(field, "It is kept as a number, which drops leading zeros. Format the column as text.")
            );
        }
    }
    Ok(Some(NewAccount {
        account_number: Some(row.required("account_number", Row::code)?),
        savings: row.choice("account_type", &[(false, "checking|current"), (true, "savings")])?.unwrap_or_default(),
        bank_code: bank_code.filter(|_| routing_number.is_none()),
        routing_number,
        holder,
        ..NewAccount::default()
    }))
}

fn item(row: Row, collected: &mut Collected) -> Read<()> {
    let item = NewItem {
        item_code: row.required("item_code", Row::code)?,
        description: row.required("description", Row::text)?,
        unit: row.text("unit")?,
        kind: row.choice("kind", LINE_KINDS)?,
    };
    collected.insert_once(item.item_code.to_uppercase(), row, "item_code", Entry::Item(item))
}

fn cost_centre(row: Row, collected: &mut Collected) -> Read<()> {
    let cost_centre = row.required("cost_centre", Row::code)?;
    let mut budgets = Vec::new();
    // A budget that is left out by mistake would mean no limit at all.
    if row.cell("amount")?.or(row.cell("start")?).or(row.cell("year")?).is_some() {
        let amount = row.required("amount", Row::number)?;
        let (start, end) = match row.line_number("year")?.filter(|_| !row.has_column("start")) {
            Some(year) => {
                let day =
                    |month, day| Date::new(i16::try_from(year).ok().filter(|year| *year >= 1970)?, month, day).ok();
                day(1, 1).zip(day(12, 31)).ok_or_else(|| row.fault("year", format!("{year} is not a year.")))?
            }
            None => (row.required("start", Row::date)?, row.required("end", Row::date)?),
        };
        budgets.push(Budget { start, end, currency: row.currency_of("amount", None)?, amount });
    }
    let key = format!("{} {:?}", cost_centre.to_uppercase(), budgets.first().map(|budget| budget.start));
    let entry = Entry::CostCentre(NewCostCentre { cost_centre, name: row.text("name")?, budgets });
    collected.insert_once(key, row, "cost_centre", entry)
}

/// A bare `Item` heading is the line's number where another column has the item's code, as in SAP, or else the code.
fn line_and_item(row: Row) -> Read<(Option<u32>, Option<String>)> {
    Ok(match (row.has_column("item_code"), row.has_column("line")) {
        (true, false) if row.code("item")?.is_some_and(|item| item.parse::<u32>().is_ok()) => {
            (row.line_number("item")?, row.code("item_code")?)
        }
        (true, _) => (row.line_number("line")?, row.code("item_code")?),
        (false, _) => (row.line_number("line")?, row.code("item")?),
    })
}

fn order_line(row: Row, collected: &mut Collected) -> Read<()> {
    let (number, supplier) = (row.code("order_number")?, row.code("supplier_id")?);
    // Grouped exports and merged cells state the order on its first row only.
    let continued = collected.last.take().filter(|_| supplier.is_none());
    let key = number.as_ref().map(|number| number.to_uppercase()).or(continued);
    let key = key.ok_or_else(|| row.fault("order_number", "The cell is empty."))?;
    collected.last = Some(key.clone());

    let (cost_centre, order_date) = (row.code("cost_centre")?, row.date("order_date")?);
    let (status, line) = (row.choice("status", ORDER_STATUSES)?, priced_line(row)?);
    if let Some(Located { entry: Entry::Order(order, stated), rows }) = collected.get(&key) {
        let differing = [
            ("supplier_id", supplier.is_some_and(|supplier| !supplier.eq_ignore_ascii_case(&order.supplier_id))),
            ("currency", row.currency_of("unit_price", Some(order.currency))? != order.currency),
            ("cost_centre", cost_centre.is_some() && cost_centre != order.cost_centre),
            ("order_date", order_date.is_some() && order_date != order.order_date),
            ("status", status.is_some() && status != *stated),
        ];
        if let Some((field, _)) = differing.into_iter().find(|(_, differs)| *differs) {
            return Err(row.fault(field, format!("It differs from row {}, of the same order.", rows[0])));
        }
        order.lines.push(line);
        rows.push(row.line.row);
    } else if !collected.spoiled.contains(&key) {
        let order = NewOrder {
            order_number: row.required("order_number", Row::code)?,
            supplier_id: row.required("supplier_id", Row::code)?,
            currency: row.currency_of("unit_price", None)?,
            cost_centre,
            order_date,
            lines: vec![line],
        };
        collected.insert(key, row, Entry::Order(order, status));
    }
    Ok(())
}

fn priced_line(row: Row) -> Read<NewOrderLine> {
    let (line, item_code) = line_and_item(row)?;
    let (quantity, price) = (row.required("quantity", Row::number)?, row.required("unit_price", Row::number)?);
    let (base, amount) = (row.number("price_base_quantity")?, row.number("amount")?);
    let discount = row.number("discount")?.unwrap_or_default();
    let has_percent_sign = row.text("discount")?.is_some_and(|text| text.ends_with('%'));
    // Without the sign or an amount to check it by, 0.1 may be 10%, and 25 may be money.
    if !(Decimal::ZERO..=dec!(100)).contains(&discount) || !discount.is_zero() && !has_percent_sign && amount.is_none()
    {
        return Err(row.fault("discount", "Write it as text such as 10%, or add a column with the line's amount."));
    }
    let less = |percent: Decimal| price.saturating_mul(Decimal::ONE - percent / dec!(100)).round_dp(8);
    let gives = |price: &Decimal, amount: Decimal| {
        let product = quantity.saturating_mul(*price).checked_div(base.unwrap_or(Decimal::ONE));
        // Both the amount and the price may be rounded for the export.
        let slack = dec!(0.5).max(amount.abs() * dec!(0.005));
        product.is_none_or(|product| product.saturating_sub(amount).abs() <= slack)
    };
    let unit_price = match amount {
        None => less(discount),
        // A spreadsheet keeps a cell that shows 10% as 0.1.
        Some(amount) => [less(discount), less((discount * dec!(100)).min(dec!(100)))]
            .into_iter()
            .take(if has_percent_sign { 1 } else { 2 })
            .find(|price| gives(price, amount))
            .ok_or_else(|| {
                row.fault(
                    "amount",
                    format!("{quantity} at {price} does not come to {amount}. Prices and amounts are without tax."),
                )
            })?,
    };
    Ok(NewOrderLine {
        line,
        kind: row.choice("kind", LINE_KINDS)?,
        supplier_item_code: row.code("supplier_item_code")?,
        description: row.text("description")?.or(if row.has_column("item_code") {
            None
        } else {
            row.text("item")?.filter(|item| item.contains(' '))
        }),
        item_code,
        quantity,
        unit: row.text("unit")?,
        unit_price: unit_price.normalize(),
        price_base_quantity: base,
    })
}

fn receipt_line(row: Row, collected: &mut Collected) -> Read<()> {
    let previous = collected.last.take();
    let above = previous.as_deref().and_then(|key| match &collected.get(key)?.entry {
        Entry::Receipt(kind, receipt) => Some((*kind, NewReceipt { lines: Vec::new(), ..receipt.clone() })),
        _ => None,
    });
    let (reference, date, order) = (row.code("reference")?, row.date("date")?, row.code("order_number")?);
    // Grouped exports and merged cells state the receipt on its first row only.
    let (usual_kind, mut receipt) = match above.filter(|_| reference.is_none() && date.is_none()) {
        Some((kind, above)) => (kind, NewReceipt { order_number: order.unwrap_or(above.order_number), ..above }),
        None => {
            let date = row.required("date", Row::date)?;
            let receipt = NewReceipt {
                order_number: row.required("order_number", Row::code)?,
                reference: reference.unwrap_or_else(|| date.to_string()),
                date: Some(date),
                received_by: row.text("received_by")?,
                lines: Vec::new(),
            };
            (ReceiptKind::Receipt, receipt)
        }
    };
    let (quantity, (line, item_code)) = (row.required("quantity", Row::number)?, line_and_item(row)?);
    let stated = row.choice("kind", RECEIPT_KINDS)?;
    let kind = if quantity < Decimal::ZERO { ReceiptKind::Return } else { stated.unwrap_or(usual_kind) };
    let key = format!("{}\n{}\n{}", receipt.order_number, name_of(&kind), receipt.reference).to_uppercase();
    // Exports list the order's lines of which nothing came, too.
    if quantity.is_zero() {
        collected.last = previous.filter(|previous| *previous == key);
        return Ok(());
    }
    collected.last = Some(key.clone());
    let line = NewReceiptLine { line, item_code, quantity: quantity.abs() };
    if let Some(Located { entry: Entry::Receipt(_, first), rows }) = collected.get(&key) {
        if let Some(field) = [
            ("date", first.date != receipt.date),
            (
                "received_by",
                receipt.received_by.is_some()
                    && first.received_by.as_deref().map(words) != receipt.received_by.as_deref().map(words),
            ),
        ]
        .into_iter()
        .find_map(|(field, differs)| differs.then_some(field))
        {
            return Err(row.fault(field, format!("It differs from row {}, of the same receipt.", rows[0])));
        }
        // Counting a pasted row twice would let goods be paid for that never came.
        if let Some(at) = first.lines.iter().position(|other| *other == line) {
            return Err(row.fault("quantity", format!("It repeats row {}. Remove it, or add the two up.", rows[at])));
        }
        first.lines.push(line);
        rows.push(row.line.row);
    } else {
        receipt.lines.push(line);
        collected.insert(key, row, Entry::Receipt(kind, receipt));
    }
    Ok(())
}
