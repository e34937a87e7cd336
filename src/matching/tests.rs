//! Every case and boundary of the match. Invoices go through the validator, as they must in the product.

use jiff::Timestamp;
use jiff::civil::date;
use rust_decimal::{Decimal, dec};

use super::*;
use crate::domain::ExceptionType::*;
use crate::domain::{
    Adjustment, DocumentType, Draft, Invoice, LineItem, LineKind, Order, OrderLine, Receipt, ReceiptKind, ReceiptLine,
    Tax,
};
use crate::validate::judge;

mod amounts;
mod limits;
mod pairing;

/// Orders, receipts and what was billed, as the store would hold them.
#[derive(Default)]
struct Books {
    orders: NamedOrders,
    billed: Vec<Allocation>,
    pairings: Vec<Pairing>,
    tolerances: Tolerances,
}

fn number(text: &str) -> Decimal {
    text.parse().unwrap()
}

/// `"10 × Desk lamp @ 50"`, with an optional `#CODE` before the description.
fn line(text: &str) -> LineItem {
    let (quantity, rest) = text.split_once(" × ").unwrap();
    let (name, price) = rest.split_once(" @ ").unwrap();
    let (code, description) = name.strip_prefix('#').and_then(|name| name.split_once(' ')).unzip();
    LineItem {
        description: Some(description.unwrap_or(name).into()),
        item_code: code.map(Into::into),
        quantity: Some(number(quantity)),
        unit_price: Some(number(price)),
        amount: Some(figures::rounded(number(quantity) * number(price), 2)),
        ..LineItem::default()
    }
}

fn invoice(lines: &[&str]) -> Invoice {
    totalled(Invoice { lines: lines.iter().map(|text| line(text)).collect(), ..Invoice::default() })
}

fn credit(lines: &[&str]) -> Invoice {
    Invoice { document_type: DocumentType::CreditNote, ..invoice(lines) }
}

fn totalled(invoice: Invoice) -> Invoice {
    let sum = |all: &[Adjustment]| all.iter().map(|one| one.amount).sum::<Decimal>();
    let lines: Decimal = invoice.lines.iter().filter_map(|line| line.amount).sum();
    let tax = invoice.tax_total.filter(|_| !invoice.prices_include_tax).unwrap_or_default();
    Invoice {
        document_type: DocumentType::Invoice,
        invoice_number: Some("A-1".into()),
        issue_date: Some(date(2026, 3, 1)),
        currency: "EUR".parse().ok(),
        total: Some(
            lines + sum(&invoice.charges) - sum(&invoice.allowances) + tax + invoice.rounding.unwrap_or_default(),
        ),
        ..invoice
    }
}

fn adjustment(description: &str, amount: Decimal) -> Vec<Adjustment> {
    vec![Adjustment { description: Some(description.into()), percent: None, amount }]
}

impl Books {
    /// One order, received in full.
    fn delivered(lines: &[&str]) -> Self {
        Self::default().order(lines).deliver()
    }

    /// Adds PO-1, PO-2 and so on. A line that starts with `service ` or `freight ` is of that kind.
    fn order(mut self, lines: &[&str]) -> Self {
        let lines = (1..).zip(lines).map(|(at, text)| {
            let (kind, text) = match text.split_once(' ').unwrap() {
                ("service", rest) => (LineKind::Service, rest),
                ("freight", rest) => (LineKind::Freight, rest),
                _ => (LineKind::Goods, *text),
            };
            let line = line(text);
            OrderLine {
                line: at,
                kind,
                item_code: line.item_code,
                supplier_item_code: None,
                description: line.description.unwrap(),
                quantity: line.quantity.unwrap(),
                unit: None,
                unit_price: line.unit_price.unwrap(),
                price_base_quantity: Decimal::ONE,
            }
        });
        let order = Order {
            order_number: format!("PO-{}", self.orders.found.len() + 1),
            supplier_id: "ALDER".into(),
            currency: "EUR".parse().unwrap(),
            cost_centre: None,
            order_date: date(2026, 2, 1),
            status: OrderStatus::Open,
            lines: lines.collect(),
            created_by: "ana".into(),
        };
        self.orders.found.push(Purchase { order, receipts: Vec::new() });
        self
    }

    fn last(&mut self) -> &mut Order {
        &mut self.orders.found.last_mut().unwrap().order
    }

    fn deliver(mut self) -> Self {
        for line in self.last().lines.clone().into_iter().filter(|line| line.kind == LineKind::Goods) {
            self.record(ReceiptKind::Receipt, line.line, line.quantity);
        }
        self
    }

    fn record(&mut self, kind: ReceiptKind, line: u32, quantity: Decimal) {
        let purchase = self.orders.found.last_mut().unwrap();
        purchase.receipts.push(Receipt {
            reference: purchase.receipts.len().to_string(),
            order_number: purchase.order.order_number.clone(),
            kind,
            date: date(2026, 2, 2),
            lines: vec![ReceiptLine { line, quantity }],
            received_by: None,
            recorded_by: "ana".into(),
            recorded_at: Timestamp::UNIX_EPOCH,
        });
    }

    #[track_caller]
    fn check(&self, invoice: Invoice) -> Match {
        let invoice = Validated::prove(&judge(Draft { invoice, ..Draft::default() })).unwrap();
        let Self { orders, billed, pairings, tolerances } = self;
        three_way(&Case { invoice: &invoice, supplier_id: "ALDER", orders, billed, pairings }, tolerances)
    }

    /// Each exception's type, and the name by which it may be accepted.
    #[track_caller]
    fn faults(&self, invoice: Invoice) -> Vec<(ExceptionType, String)> {
        let result = self.check(invoice);
        assert_eq!(result.matched, result.exceptions.is_empty());
        assert_eq!(result.exception_type, result.exceptions.first().map(|first| first.kind));
        result.exceptions.into_iter().map(|found| (found.kind, found.variance.unwrap_or_default())).collect()
    }

    /// Books an invoice that must match, and returns its allocations as `PO-1:2 10 500.00`.
    #[track_caller]
    fn book(&mut self, invoice: Invoice) -> Vec<String> {
        let result = self.check(invoice);
        assert!(result.matched, "{}", result.explanation);
        self.billed.extend(result.allocations.clone());
        let show = |one: &Allocation| format!("{}:{} {} {}", one.order_number, one.line, one.quantity, one.amount);
        result.allocations.iter().map(show).collect()
    }
}

fn held(kind: ExceptionType) -> (ExceptionType, String) {
    (kind, String::new())
}

fn named(kind: ExceptionType, name: &str) -> (ExceptionType, String) {
    (kind, name.into())
}
