//! Suppliers and their holds. A supplier is never removed, and who set it up never changes.

use super::edit::{Edit, Edited, Refusal, code, optional, text};
use super::marks;
use crate::domain::{BankAccount, CostCentre, Hold, NewSupplier, Supplier, SupplierChange, code_key, name_key};
use crate::store::{Record, random_hex};

const MAX_NAMES_OR_TAX_IDS: usize = 50;
/// Anything shorter, such as `n/a`, is a placeholder that would link strangers' invoices.
const MIN_TAX_ID_CHARS: usize = 5;

impl Edit<'_> {
    pub async fn add_supplier(&mut self, new: NewSupplier) -> Edited<Supplier> {
        let supplier_id = match optional(code, "supplier_id", new.supplier_id.as_deref())? {
            Some(id) => id,
            None => format!("sup_{}", random_hex::<8>()?),
        };
        if self.write.find::<Supplier>(&supplier_id).await?.is_some() {
            let message = format!("There already is a supplier {supplier_id}.");
            return Err(Refusal::conflict(
                "supplier_id",
                message,
                "Change it with update_supplier, or use another id.",
            ));
        }
        let NewSupplier { name, aliases, tax_ids, cost_centre, .. } = new;
        let (set_up_by, set_up_at) = (self.user.to_owned(), self.write.now());
        let supplier = Supplier { supplier_id, name, aliases, tax_ids, cost_centre, hold: None, set_up_by, set_up_at };
        self.put_supplier(supplier, None).await
    }

    pub async fn change_supplier(&mut self, change: SupplierChange) -> Edited<Supplier> {
        let before: Supplier = self.existing("supplier_id", &change.supplier_id).await?;
        let old = before.clone();
        let supplier = Supplier {
            name: change.name.unwrap_or(old.name),
            aliases: change.aliases.unwrap_or(old.aliases),
            tax_ids: change.tax_ids.unwrap_or(old.tax_ids),
            cost_centre: change.cost_centre.or(old.cost_centre),
            ..old
        };
        self.put_supplier(supplier, Some(&before)).await
    }

    /// Adds the supplier, or adds to the one with its id or, if it has none, its name. It takes nothing away.
    pub async fn merge_supplier(&mut self, new: NewSupplier) -> Edited<Supplier> {
        let known = match &new.supplier_id {
            Some(id) => self.write.find::<Supplier>(id).await?,
            None => self.namesakes(&new.name, &new.tax_ids).await?.pop(),
        };
        let Some(known) = known else { return self.add_supplier(new).await };
        let shares_tax_id = known.tax_ids.iter().any(|id| new.tax_ids.iter().any(|own| code_key(own) == code_key(id)));
        if !shares_tax_id && !known.names().any(|name| name_key(name) == name_key(&new.name)) {
            // Otherwise a stranger's invoices would be paid to this supplier's verified account.
            let message = format!("Supplier {} is {}, with another name and tax id.", known.supplier_id, known.name);
            return Err(Refusal::conflict("name", message, "Use another id, or rename it with update_supplier."));
        }
        self.change_supplier(SupplierChange {
            supplier_id: known.supplier_id,
            name: Some(new.name),
            aliases: Some([known.aliases, vec![known.name], new.aliases].concat()),
            tax_ids: Some([known.tax_ids, new.tax_ids].concat()),
            cost_centre: new.cost_centre,
        })
        .await
    }

    /// A hold that is already there stays as it is.
    pub async fn hold_supplier(&mut self, supplier_id: &str, reason: &str) -> Edited<Supplier> {
        let before: Supplier = self.existing("supplier_id", supplier_id).await?;
        let hold = Hold { reason: text("reason", reason)?, placed_by: self.user.into(), placed_at: self.write.now() };
        self.put_supplier(Supplier { hold: before.hold.clone().or(Some(hold)), ..before.clone() }, Some(&before)).await
    }

    pub async fn release_supplier(&mut self, supplier_id: &str, reason: &str) -> Edited<Supplier> {
        let before: Supplier = self.existing("supplier_id", supplier_id).await?;
        self.note("reason", &text("reason", reason)?);
        self.put_supplier(Supplier { hold: None, ..before.clone() }, Some(&before)).await
    }

    /// The supplier with this id, or else the only one with this name.
    pub(super) async fn supplier_called(&mut self, id_or_name: &str) -> Edited<Supplier> {
        if let Some(supplier) = self.write.find(id_or_name).await? {
            return Ok(supplier);
        }
        match <[Supplier; 1]>::try_from(self.write.suppliers_marked(&marks::name(id_or_name)).await?) {
            Ok([only]) => Ok(only),
            Err(none) if none.is_empty() => self.existing("supplier_id", id_or_name).await,
            Err(several) => {
                let ids: Vec<&str> = several.iter().map(|supplier| supplier.supplier_id.as_str()).collect();
                let message = format!("{id_or_name:?} is the name of the suppliers {}.", ids.join(" and "));
                Err(Refusal::invalid("supplier_id", message, "Give the id of one."))
            }
        }
    }

    pub(super) async fn mark(&mut self, supplier: &Supplier) -> Edited<()> {
        let accounts: Vec<BankAccount> = self.write.children(supplier.code()).await?;
        let verified = accounts.iter().filter(|account| account.is_verified());
        let all: Vec<String> = (supplier.names().map(marks::name))
            .chain(supplier.tax_ids.iter().map(|id| marks::tax_id(id)))
            .chain(verified.map(|account| marks::account(&account.number.key())))
            .collect();
        Ok(self.write.mark_supplier(supplier, &all).await?)
    }

    /// The suppliers of this name that no tax id tells apart from one with these.
    async fn namesakes(&mut self, name: &str, tax_ids: &[String]) -> Edited<Vec<Supplier>> {
        let keys: Vec<String> = tax_ids.iter().map(|id| code_key(id)).collect();
        let mut found = self.write.suppliers_marked(&marks::name(name)).await?;
        found.retain(|other| {
            keys.is_empty() || other.tax_ids.is_empty() || other.tax_ids.iter().any(|id| keys.contains(&code_key(id)))
        });
        Ok(found)
    }

    async fn put_supplier(&mut self, mut supplier: Supplier, before: Option<&Supplier>) -> Edited<Supplier> {
        supplier.name = text("name", &supplier.name)?;
        supplier.aliases = distinct("aliases", &supplier.aliases, text, name_key)?;
        supplier.aliases.retain(|alias| name_key(alias) != name_key(&supplier.name));
        supplier.tax_ids = distinct("tax_ids", &supplier.tax_ids, tax_id, code_key)?;
        if let Some(code) = &supplier.cost_centre {
            supplier.cost_centre = Some(self.existing::<CostCentre>("cost_centre", code).await?.cost_centre);
        }
        if before == Some(&supplier) {
            return Ok(supplier);
        }
        // Two records of one company would let each of its invoices be paid twice.
        for (index, name) in supplier.names().enumerate().collect::<Vec<_>>() {
            let namesakes = self.namesakes(name, &supplier.tax_ids).await?;
            if let Some(other) = namesakes.iter().find(|other| other.supplier_id != supplier.supplier_id) {
                let message = format!("{name:?} is already supplier {} ({}).", other.supplier_id, other.name);
                let next = "Use that supplier or, if they are two companies, give each its tax id.";
                return Err(Refusal::conflict(if index == 0 { "name" } else { "aliases" }, message, next));
            }
        }
        self.write.put(&supplier).await?;
        self.mark(&supplier).await?;
        self.note("supplier", &supplier);
        Ok(supplier)
    }
}

fn tax_id(field: &'static str, value: &str) -> Edited<String> {
    let id = code(field, value)?;
    if code_key(&id).len() < MIN_TAX_ID_CHARS || !id.contains(|c: char| ('1'..='9').contains(&c)) {
        return Err(Refusal::invalid(field, format!("{id:?} is not a tax id."), "Correct it, or leave it out."));
    }
    Ok(id)
}

/// Checked, and without repeats.
fn distinct(
    field: &'static str,
    values: &[String],
    check: fn(&'static str, &str) -> Edited<String>,
    key: fn(&str) -> String,
) -> Edited<Vec<String>> {
    let mut kept: Vec<String> = Vec::new();
    for value in values {
        let value = check(field, value)?;
        if !kept.iter().any(|other| key(other) == key(&value)) {
            kept.push(value);
        }
        if kept.len() > MAX_NAMES_OR_TAX_IDS {
            return Err(Refusal::invalid(
                field,
                format!("There are more than {MAX_NAMES_OR_TAX_IDS} {field}."),
                "Give fewer.",
            ));
        }
    }
    Ok(kept)
}
