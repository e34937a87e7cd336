//! Suppliers, their holds and their bank accounts.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::{BankAccount, NewAccount, NewSupplier, Scope, Supplier, SupplierChange};
use crate::error::Result;
use crate::ops::paging::{Cursor, Limit, window};
use crate::ops::{Access, Context, Effect, Operation, Route, Spec};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListSuppliers {
    /// The most to return.
    limit: Option<Limit>,
    /// The next_cursor of the previous answer.
    cursor: Option<Cursor>,
}

#[derive(Serialize, JsonSchema)]
pub struct SupplierList {
    suppliers: Vec<Supplier>,
    /// Null at the end of the list.
    next_cursor: Option<Cursor>,
}

impl Operation for ListSuppliers {
    type Output = SupplierList;
    const SPEC: Spec = Spec {
        name: "list_suppliers",
        version: 1,
        title: "List suppliers",
        description: "List the suppliers, newest first, without their bank accounts.",
        access: Access::Key(Scope::Read),
        effect: Effect::Read,
        profiles: &[],
        route: Route::Get("/suppliers"),
    };

    async fn run(self, cx: Context<'_>) -> Result<SupplierList> {
        let listed = cx.service.ledger(cx.caller)?.suppliers(window(self.limit, self.cursor)).await?;
        Ok(SupplierList { suppliers: listed.items, next_cursor: listed.next.map(Cursor) })
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GetSupplier {
    /// The supplier's id.
    supplier_id: String,
}

impl Operation for GetSupplier {
    type Output = Supplier;
    const SPEC: Spec = Spec {
        name: "get_supplier",
        version: 1,
        title: "Get a supplier",
        description: "Get a supplier's names, tax ids and hold, and who set it up.",
        access: Access::Key(Scope::Read),
        effect: Effect::Read,
        profiles: &[],
        route: Route::Get("/suppliers/{supplier_id}"),
    };

    async fn run(self, cx: Context<'_>) -> Result<Supplier> {
        cx.service.supplier(cx.caller, &self.supplier_id).await
    }
}

impl Operation for NewSupplier {
    type Output = Supplier;
    const SPEC: Spec = Spec {
        name: "create_supplier",
        version: 1,
        title: "Create a supplier",
        description: "Set up a supplier. Whoever does so can never approve its invoices. A name that another \
            supplier has is refused, unless their tax ids differ.",
        access: Access::Key(Scope::Purchase),
        effect: Effect::Write { idempotent: false },
        profiles: &[],
        route: Route::Post("/suppliers"),
    };

    async fn run(self, cx: Context<'_>) -> Result<Supplier> {
        cx.service.create_supplier(cx.caller, self).await
    }
}

impl Operation for SupplierChange {
    type Output = Supplier;
    const SPEC: Spec = Spec {
        name: "update_supplier",
        version: 1,
        title: "Change a supplier",
        description: "Change a supplier's name, aliases, tax ids or cost centre. What is left out stays.",
        access: Access::Key(Scope::Purchase),
        effect: Effect::Write { idempotent: true },
        profiles: &[],
        route: Route::Post("/suppliers/{supplier_id}"),
    };

    async fn run(self, cx: Context<'_>) -> Result<Supplier> {
        cx.service.update_supplier(cx.caller, self).await
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct HoldSupplier {
    /// The supplier's id.
    supplier_id: String,
    /// Why, for the audit log.
    reason: String,
}

impl Operation for HoldSupplier {
    type Output = Supplier;
    const SPEC: Spec = Spec {
        name: "hold_supplier",
        version: 1,
        title: "Put a supplier on hold",
        description: "Stop all payments to a supplier, approved ones too, until a person releases it.",
        access: Access::Key(Scope::Correct),
        effect: Effect::Write { idempotent: true },
        profiles: &[],
        route: Route::Post("/suppliers/{supplier_id}/hold"),
    };

    async fn run(self, cx: Context<'_>) -> Result<Supplier> {
        cx.service.hold_supplier(cx.caller, &self.supplier_id, &self.reason).await
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReleaseSupplier {
    /// The supplier's id.
    supplier_id: String,
    /// Why, for the audit log.
    reason: String,
}

impl Operation for ReleaseSupplier {
    type Output = Supplier;
    const SPEC: Spec = Spec {
        name: "release_supplier",
        version: 1,
        title: "Release a supplier",
        description: "Lift a supplier's hold.",
        access: Access::Key(Scope::Approve),
        effect: Effect::Write { idempotent: true },
        profiles: &[],
        route: Route::Post("/suppliers/{supplier_id}/release"),
    };

    async fn run(self, cx: Context<'_>) -> Result<Supplier> {
        cx.service.release_supplier(cx.caller, &self.supplier_id, &self.reason).await
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListBankAccounts {
    /// The supplier's id.
    supplier_id: String,
}

#[derive(Serialize, JsonSchema)]
pub struct BankAccountList {
    accounts: Vec<BankAccount>,
}

impl Operation for ListBankAccounts {
    type Output = BankAccountList;
    const SPEC: Spec = Spec {
        name: "list_bank_accounts",
        version: 1,
        title: "List a supplier's bank accounts",
        description: "List all of a supplier's accounts, oldest first, with who proposed and who verified each. For \
            people only.",
        access: Access::Key(Scope::Read),
        effect: Effect::Read,
        profiles: &[],
        route: Route::Get("/suppliers/{supplier_id}/bank-accounts"),
    };

    async fn run(self, cx: Context<'_>) -> Result<BankAccountList> {
        Ok(BankAccountList { accounts: cx.service.bank_accounts(cx.caller, &self.supplier_id).await? })
    }
}

impl Operation for NewAccount {
    type Output = BankAccount;
    const SPEC: Spec = Spec {
        name: "propose_bank_account",
        version: 1,
        title: "Propose a bank account",
        description: "Enter a supplier's first, new or additional account. Nothing is paid to it until another \
            person has verified it.",
        access: Access::Key(Scope::Purchase),
        effect: Effect::Write { idempotent: true },
        profiles: &[],
        route: Route::Post("/suppliers/{supplier_id}/bank-accounts"),
    };

    async fn run(self, cx: Context<'_>) -> Result<BankAccount> {
        cx.service.propose_bank_account(cx.caller, self).await
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct VerifyBankAccount {
    /// The account's id, which starts with acc_.
    account_id: String,
}

impl Operation for VerifyBankAccount {
    type Output = BankAccount;
    const SPEC: Spec = Spec {
        name: "verify_bank_account",
        version: 1,
        title: "Verify a bank account",
        description: "Vouch for an account that someone else proposed, after checking it with the supplier by a way \
            that you already knew. Unless it is additional, it replaces the supplier's present account.",
        access: Access::Key(Scope::Approve),
        effect: Effect::Write { idempotent: true },
        profiles: &[],
        route: Route::Post("/bank-accounts/{account_id}/verify"),
    };

    async fn run(self, cx: Context<'_>) -> Result<BankAccount> {
        cx.service.verify_bank_account(cx.caller, &self.account_id).await
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RetireBankAccount {
    /// The account's id, which starts with acc_.
    account_id: String,
}

impl Operation for RetireBankAccount {
    type Output = BankAccount;
    const SPEC: Spec = Spec {
        name: "retire_bank_account",
        version: 1,
        title: "Retire a bank account",
        description: "Turn down a proposed account, or take a verified one out of use.",
        access: Access::Key(Scope::Approve),
        effect: Effect::Write { idempotent: true },
        profiles: &[],
        route: Route::Post("/bank-accounts/{account_id}/retire"),
    };

    async fn run(self, cx: Context<'_>) -> Result<BankAccount> {
        cx.service.retire_bank_account(cx.caller, &self.account_id).await
    }
}
