//! `crossfoot users`, `keys` and `seed`: local administration. It needs no key, is audited, and has no route and no tool.

use clap::Subcommand;
use serde_json::json;

use super::Exit;
use super::output::{self, Column, Format, cell, fields, items, table};
use crate::domain::{Collection, Scope, named};
use crate::service::{NewKey, Service};

const USERS: &[Column] = &[("Name", "/name"), ("Added", "/created_at")];

const KEYS: &[Column] = &[
    ("Id", "/key_id"),
    ("User", "/user"),
    ("Agent", "/agent"),
    ("Scopes", "/scopes"),
    ("Only in", "/collections"),
    ("Created", "/created_at"),
    ("Revoked", "/revoked_at"),
];

#[derive(Subcommand)]
pub enum Users {
    /// Add a person
    Add {
        /// A login or an email address
        name: String,
    },
    /// List people
    List,
}

#[derive(Subcommand)]
pub enum Keys {
    /// Create a key and print it, once. From then on every HTTP caller needs a key
    Create {
        /// The person who answers for it
        #[arg(long)]
        user: String,
        /// Any of read, ingest, correct, purchase, receive, sell, pay, approve and admin, separated by commas
        #[arg(long, alias = "scope", required = true, value_delimiter = ',', value_parser = |name: &str| named::<Scope>(name.trim()))]
        scopes: Vec<Scope>,
        /// For a program that acts for the person; it can never approve or correct
        #[arg(long)]
        agent: bool,
        /// Limit it to these collections, separated by commas [default: all]
        #[arg(long, alias = "collection", value_delimiter = ',')]
        collections: Vec<Collection>,
    },
    /// List keys, without their secrets
    List,
    /// Revoke a key, with effect from its next call
    Revoke {
        /// The id from `keys list`
        key_id: String,
    },
}

impl Users {
    pub async fn run(self, service: &Service, format: Format) -> Exit {
        match self {
            Self::Add { name } => {
                format.show(&service.add_user(&name).await?, |user| format!("Added {}", cell(&user["name"])))
            }
            Self::List => {
                format.show(&json!({"users": service.users().await?}), |list| table(USERS, items(&list["users"])))
            }
        }
    }
}

impl Keys {
    pub async fn run(self, service: &Service, format: Format) -> Exit {
        match self {
            Self::Create { user, scopes, agent, collections } => {
                let (scopes, collections) = (scopes.into_iter().collect(), collections.into_iter().collect());
                let created = service.create_key(NewKey { user, scopes, agent, collections }).await?;
                let key = &created.details;
                output::note(&format!("Created {} for {}. Keep the key: it is not shown again.", key.key_id, key.user));
                // Alone on stdout, for `KEY=$(crossfoot keys create …)`.
                format.show(&created, |_| created.secret.clone())
            }
            Self::List => {
                format.show(&json!({"keys": service.keys().await?}), |list| table(KEYS, items(&list["keys"])))
            }
            Self::Revoke { key_id } => {
                format.show(&service.revoke_key(&key_id).await?, |_| format!("Revoked {key_id}"))
            }
        }
    }
}

pub async fn seed(service: &Service, format: Format) -> Exit {
    let keys = [("agent", "/agent"), ("buyer", "/buyer"), ("approver", "/approver"), ("admin", "/admin")];
    let invoices = [("Scenario", "/scenario"), ("Invoice", "/invoice_id")];
    format.show(&service.seed().await?, |seeded| {
        let (invoices, keys) = (table(&invoices, items(&seeded["invoices"])), fields(&keys, &seeded["keys"]));
        format!("{invoices}\n\nKeys, which are not shown again:\n{keys}")
    })
}
