//! Fills an `Invoice` from the business terms of either syntax.

use rust_decimal::Decimal;

use super::codes;
use super::element::Element;
use super::syntax::Syntax;
use super::values::{self, Values};
use crate::domain::{
    Adjustment, DocumentType, Draft, Evidence, Extractor, Finding, FindingCode, Invoice, LineItem, Party, Payment,
    PaymentMethod, Period, Reference, Tax,
};

struct Reader<'a> {
    syntax: &'static Syntax,
    root: &'a Element<'a>,
    settlement: Element<'a>,
    values: Values,
}

pub fn draft<'a>(root: &'a Element<'a>, syntax: &'static Syntax) -> Draft {
    let settlement = syntax.settlement.and_then(|path| root.all(path).into_iter().next());
    let settlement = settlement.unwrap_or_else(|| root.clone());
    let mut reader = Reader { syntax, root, settlement, values: Values::default() };
    let mut invoice = reader.heading();
    reader.lines(&mut invoice);
    reader.totals(&mut invoice);
    invoice.document_type = reader.document_type(invoice.total);
    if invoice.amount_due.is_some_and(|due| due.is_zero()) && invoice.prepaid.is_some_and(|paid| !paid.is_zero()) {
        invoice.payment.method = Some(PaymentMethod::AlreadyPaid);
        let due = reader.values.evidence["amount_due"].clone();
        reader.values.evidence.insert("payment.method".into(), due);
    }
    let Values { findings, evidence, .. } = reader.values;
    Draft { extractor: Extractor::Xml, pages: None, invoice, findings, evidence }
}

impl<'a> Reader<'a> {
    fn heading(&mut self) -> Invoice {
        let (root, syntax, paths) = (self.root, self.syntax, &self.syntax.settled);
        let currency =
            self.values.single("currency", &self.settlement.filled(paths.currency), |code| code.parse().ok());
        self.values.currency = currency;
        // The earlier of several due dates are deadlines for a cash discount.
        let last_due = self.settlement.filled(paths.due_dates).into_iter().max_by_key(|due| values::date(&due.text()));
        let [start, end] = paths.period.map(|path| values::date(&self.settlement.text_at(path)));
        let service_period = start.zip(end).map(|(start, end)| Period { start, end });
        if service_period.is_some() {
            self.values
                .joint_evidence("service_period", &paths.period.map(|path| self.settlement.filled(path)).concat());
        }
        let order = root.first(syntax.order).filter(|order| !codes::is_filler(&order.text()));
        Invoice {
            invoice_number: self.values.single("invoice_number", &root.filled(syntax.number), |id| Some(id.to_owned())),
            issue_date: self.values.single("issue_date", &root.filled(syntax.issue_date), values::date),
            due_date: self.values.single("due_date", last_due.as_slice(), values::date),
            currency,
            po_number: self.values.text("po_number", order),
            references: self.references(),
            service_period,
            payment_terms: self.values.text("payment_terms", self.settlement.first(paths.terms)),
            seller: self.party("seller", syntax.seller),
            buyer: self.party("buyer", syntax.buyer),
            payment: self.payment(),
            ..Invoice::default()
        }
    }

    fn document_type(&mut self, total: Option<Decimal>) -> DocumentType {
        if values::boolean(&self.root.text_at(self.syntax.test_indicator)) == Some(true) {
            let message = "The XML marks this invoice as a test.";
            self.values.findings.push(Finding::warning(FindingCode::NotPayable, message));
        }
        let codes = self.root.filled(self.syntax.type_code);
        let coded = self.values.single("document_type", &codes, |code| Some(codes::document_type(code)));
        let root = self.root.node.tag_name().name();
        match coded.or((root == "Invoice").then_some(DocumentType::Invoice)) {
            None | Some(DocumentType::Invoice) if root == "CreditNote" => DocumentType::CreditNote,
            Some(DocumentType::Invoice) if total.is_some_and(|total| total < Decimal::ZERO) => DocumentType::CreditNote,
            stated => stated.unwrap_or_default(),
        }
    }

    fn references(&mut self) -> Vec<Reference> {
        let mut references = Vec::new();
        for (kind, path) in self.syntax.references {
            for found in self.root.filled(path).into_iter().filter(|found| !codes::is_filler(&found.text())) {
                let value = self.values.text(&format!("references[{}]", references.len()), Some(found));
                references.extend(value.map(|value| Reference { kind, value }));
            }
        }
        references
    }

    fn party(&mut self, role: &str, path: &str) -> Party {
        let paths = &self.syntax.party;
        let Some(party) = self.root.all(path).into_iter().next() else { return Party::default() };
        let is_vat = |id: &Element| {
            let registration = id.node.parent().map(|node| Element { node, path: String::new() });
            id.node.attribute("schemeID") == Some("VA")
                || registration.is_some_and(|registration| registration.text_at(paths.tax_scheme) == "VAT")
        };
        let tax_id = party.filled(paths.tax_ids).into_iter().min_by_key(|id| !is_vat(id));

        let lines = paths.address.iter().map(|parts| parts.iter().filter_map(|part| party.first(part)).collect());
        let lines: Vec<Vec<Element>> = lines.filter(|parts: &Vec<_>| !parts.is_empty()).collect();
        let address = (!lines.is_empty()).then(|| {
            self.values.joint_evidence(&format!("{role}.address"), &lines.concat());
            let texts = lines.iter().map(|parts| parts.iter().map(Element::text).collect::<Vec<_>>().join(" "));
            texts.collect::<Vec<_>>().join(", ")
        });
        Party {
            name: self.values.text(&format!("{role}.name"), party.first(paths.name)),
            tax_id: self.values.text(&format!("{role}.tax_id"), tax_id),
            address,
        }
    }

    fn payment(&mut self) -> Payment {
        let paths = &self.syntax.settled;
        let means = self.settlement.all(paths.means);
        let reference = self.settlement.first(paths.payment_reference).filter(|found| !codes::is_filler(&found.text()));
        let mut payment = Payment { reference: self.values.text("payment.reference", reference), ..Payment::default() };

        // Where the seller may collect, a transfer as well would pay twice.
        let methods = means.iter().filter_map(|means| {
            let code = means.first(paths.means_code)?;
            Some((codes::payment_method(&code.text())?, code))
        });
        if let Some((method, code)) = methods.min_by_key(|(method, _)| *method == PaymentMethod::Transfer) {
            self.values.text("payment.method", Some(code));
            payment.method = Some(method);
        }

        let is_iban = |account: &Element| codes::has_iban_form(&codes::compact(&account.text()));
        let accounts = means.iter().filter_map(|means| Some((means.first(paths.payee_account)?, means)));
        let Some((account, means)) = accounts.min_by_key(|(account, _)| !is_iban(account)) else { return payment };
        if is_iban(&account) {
            payment.iban = self.values.text("payment.iban", Some(account)).map(|iban| codes::compact(&iban));
        } else {
            payment.account_number = self.values.text("payment.account_number", Some(account));
        }
        let bank = means.first(paths.payee_bank);
        if bank.as_ref().is_some_and(|bank| bank.text().bytes().take(6).all(|byte| byte.is_ascii_alphabetic())) {
            payment.bic = self.values.text("payment.bic", bank);
        } else {
            payment.bank_code = self.values.text("payment.bank_code", bank);
        }
        payment
    }

    fn lines(&mut self, invoice: &mut Invoice) {
        let paths = &self.syntax.line;
        for line in self.root.all(self.syntax.lines) {
            // A group line repeats the sum of its members, and a line with neither figure is a remark.
            let is_billed = !matches!(line.text_at(paths.status).as_str(), "GROUP" | "INFORMATION");
            if is_billed && (line.first(paths.amount).is_some() || line.first(paths.quantity).is_some()) {
                invoice.lines.push(self.line(invoice.lines.len(), &line));
            }
        }
    }

    fn line(&mut self, index: usize, line: &Element<'a>) -> LineItem {
        let paths = &self.syntax.line;
        let field = |name| format!("lines[{index}].{name}");
        let unit = line.first(paths.quantity).and_then(|quantity| {
            let unit = quantity.node.attribute("unitCode")?.to_owned();
            let evidence = Evidence::Xml { path: format!("{}/@unitCode", quantity.path), text: unit.clone() };
            self.values.evidence.insert(field("unit"), evidence);
            Some(unit)
        });
        let [allowances, charges] = self.allowances_and_charges(line, paths.adjustments);
        let base = self.values.number(&field("price_base_quantity"), line, paths.price_base_quantity);
        let price_base_quantity = base.filter(|base| !base.is_zero() && *base != Decimal::ONE);
        if price_base_quantity.is_none() {
            self.values.evidence.remove(&field("price_base_quantity"));
        }
        LineItem {
            description: self.values.text(&field("description"), line.first(paths.description)),
            item_code: self.values.text(&field("item_code"), line.first(paths.item_code)),
            quantity: self.values.number(&field("quantity"), line, paths.quantity),
            unit,
            unit_price: self.values.number(&field("unit_price"), line, paths.price),
            price_base_quantity,
            discount: self.sum(&field("discount"), &allowances),
            charge: self.sum(&field("charge"), &charges),
            tax_rate: self.values.single(&field("tax_rate"), line.first(paths.tax_rate).as_slice(), values::decimal),
            amount: self.values.number(&field("amount"), line, paths.amount),
            ..LineItem::default()
        }
    }

    fn allowances_and_charges(&self, at: &Element<'a>, path: &str) -> [Vec<Element<'a>>; 2] {
        // Only a logistics charge has no indicator.
        let is_allowance =
            |found: &Element| values::boolean(&found.text_at(self.syntax.adjustment.is_charge)) == Some(false);
        at.all(path).into_iter().partition(is_allowance).into()
    }

    fn sum(&mut self, field: &str, adjustments: &[Element]) -> Option<Decimal> {
        let path = self.syntax.adjustment.amount;
        let sum = adjustments.iter().filter_map(|part| self.values.number(field, part, path)).reduce(|a, b| a + b)?;
        self.values.joint_evidence(field, &adjustments.iter().filter_map(|part| part.first(path)).collect::<Vec<_>>());
        Some(sum)
    }

    fn totals(&mut self, invoice: &mut Invoice) {
        let paths = &self.syntax.settled;
        let at = self.settlement.clone();
        let in_totals = |path| format!("{}/{path}", paths.totals);
        let [allowances, charges] = self.allowances_and_charges(&at, paths.adjustments);
        invoice.allowances = self.adjustments("allowances", &allowances, &in_totals(paths.allowance_total));
        invoice.charges = self.adjustments("charges", &charges, &in_totals(paths.charge_total));
        invoice.taxes = self.taxes();
        invoice.tax_total = self.values.number("tax_total", &at, paths.tax_total);
        invoice.withholding = self.values.number("withholding", &at, paths.withholding);

        let mut figure = |field, path| self.values.number(field, &at, &in_totals(path));
        (invoice.subtotal, invoice.net_total) = match figure("subtotal", paths.line_total) {
            None => (figure("subtotal", paths.net_total), None),
            lines => (lines, figure("net_total", paths.net_total)),
        };
        invoice.total = figure("total", paths.total);
        invoice.prepaid = figure("prepaid", paths.prepaid);
        invoice.rounding = figure("rounding", paths.rounding);
        invoice.amount_due = figure("amount_due", paths.amount_due);
    }

    /// The itemised adjustments or, in profiles that have none, their stated sum.
    fn adjustments(&mut self, list: &str, found: &[Element], sum_path: &str) -> Vec<Adjustment> {
        let paths = &self.syntax.adjustment;
        let mut adjustments = Vec::new();
        for element in found {
            let field = |name| format!("{list}[{}].{name}", adjustments.len());
            let Some(amount) = self.values.number(&field("amount"), element, paths.amount) else { continue };
            let description = self.values.text(&field("description"), element.first(paths.reason));
            let percent = self.values.number(&field("percent"), element, paths.percent);
            adjustments.push(Adjustment { description, percent, amount });
        }
        let stated = self.values.number(list, &self.settlement, sum_path);
        let Some((stated, evidence)) = stated.zip(self.values.evidence.remove(list)) else { return adjustments };
        let itemised: Decimal = adjustments.iter().map(|adjustment| adjustment.amount).sum();
        if adjustments.is_empty() && !stated.is_zero() {
            self.values.evidence.insert(format!("{list}[0].amount"), evidence);
            adjustments.push(Adjustment { amount: stated, ..Adjustment::default() });
        } else if itemised.round_dp(2) != stated.round_dp(2) {
            let message = format!("The {list} sum to {itemised} but the XML states their total as {stated}.");
            self.values.findings.push(Finding::error(FindingCode::TotalSum, message).on(list));
        }
        adjustments
    }

    fn taxes(&mut self) -> Vec<Tax> {
        let paths = &self.syntax.settled;
        let mut taxes = Vec::new();
        for tax in self.settlement.all(paths.taxes) {
            if tax.filled(paths.tax_amount).iter().all(|amount| self.values.is_foreign(amount)) {
                continue;
            }
            let field = |name| format!("taxes[{}].{name}", taxes.len());
            let Some(amount) = self.values.number(&field("amount"), &tax, paths.tax_amount) else { continue };
            let name = self.values.text(&field("name"), tax.first(paths.tax_name));
            let rate = self.values.number(&field("rate"), &tax, paths.tax_rate);
            let base = self.values.number(&field("base"), &tax, paths.tax_base);
            taxes.push(Tax { name, rate, base, amount });
        }
        taxes
    }
}
