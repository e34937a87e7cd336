//! One operation for each kind of file, since each needs the scope of the records that it changes.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::domain::{Currency, DateOrder, Scope};
use crate::error::{Code, Error, Result};
use crate::import::{DecimalMark, Kind, Options};
use crate::ops::{Access, Context, Effect, Operation, Route, Spec};
use crate::service::Imported;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Import {
    /// The file's absolute path on the machine that runs Crossfoot. Not available over HTTP.
    path: Option<PathBuf>,
    /// Check everything and store nothing.
    #[serde(default)]
    dry_run: bool,
    /// The workbook's sheet, if several could be meant.
    sheet: Option<String>,
    /// The encoding of text that is not UTF-8 and has no byte-order mark, such as windows-1252.
    encoding: Option<String>,
    /// Whether 1.234 has a decimal point, if no number in the file shows it.
    decimal_mark: Option<DecimalMark>,
    /// Whether 01/02/2026 starts with the day (dmy) or the month (mdy), if no date in the file shows it.
    date_order: Option<Order>,
    /// The currency of rows that state none.
    currency: Option<Currency>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Order {
    Dmy,
    Mdy,
}

impl Import {
    async fn run(self, kind: Kind, mut cx: Context<'_>) -> Result<Imported> {
        let Self { path, dry_run, sheet, encoding, decimal_mark, date_order, currency } = self;
        let file = cx.file(None, path, None).await?;
        let file = file.ok_or_else(|| {
            Error::new(Code::InvalidArgument, "The call holds no file.", "Send multipart `file`, or path.")
        })?;
        let date_order = date_order.map(|order| match order {
            Order::Dmy => DateOrder::DayFirst,
            Order::Mdy => DateOrder::MonthFirst,
        });
        cx.service
            .import(cx.caller, kind, file, Options { sheet, encoding, decimal_mark, date_order, currency }, dry_run)
            .await
    }
}

macro_rules! import {
    ($operation:ident, $kind:ident, $scope:ident, $name:literal, $path:literal, $what:literal) => {
        #[derive(Deserialize, JsonSchema)]
        pub struct $operation(Import);

        impl Operation for $operation {
            type Output = Imported;
            const SPEC: Spec = Spec {
                name: $name,
                version: 1,
                title: concat!("Import ", $what),
                description: concat!(
                    "Add or update ",
                    $what,
                    " from a CSV or XLSX file, all or nothing. An error names each fault by row and column."
                ),
                access: Access::Key(Scope::$scope),
                effect: Effect::Write { idempotent: true },
                profiles: &[],
                route: Route::Upload($path),
            };

            async fn run(self, cx: Context<'_>) -> Result<Imported> {
                self.0.run(Kind::$kind, cx).await
            }
        }
    };
}

import!(ImportSuppliers, Suppliers, Purchase, "import_suppliers", "/import/suppliers", "suppliers");
import!(ImportItems, Items, Purchase, "import_items", "/import/items", "items");
import!(
    ImportCostCentres,
    CostCentres,
    Admin,
    "import_cost_centres",
    "/import/cost-centres",
    "cost centres and budgets"
);
import!(ImportOrders, Orders, Purchase, "import_orders", "/import/orders", "orders");
import!(ImportReceipts, Receipts, Receive, "import_receipts", "/import/receipts", "receipts and returns");
