//! Who is calling. A `Caller` comes from a credential, never from an argument, so it cannot be deserialised.

use std::collections::BTreeSet;
use std::fmt;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Collection, name_of};
use crate::error::{Code, Error, Result};

/// What a key may do. No scope implies another.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    Read,
    Ingest,
    Correct,
    Purchase,
    Receive,
    Sell,
    Pay,
    Approve,
    Admin,
}

impl Scope {
    /// Whether it stands for a person's judgement, which no agent may exercise.
    pub fn is_personal(self) -> bool {
        matches!(self, Self::Correct | Self::Approve)
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&name_of(self))
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct User {
    pub name: String,
    pub created_at: Timestamp,
}

/// An API key without its secret.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Key {
    pub key_id: String,
    pub user: String,
    pub scopes: BTreeSet<Scope>,
    pub agent: bool,
    /// Empty for a key that may use every collection.
    pub collections: BTreeSet<Collection>,
    pub created_at: Timestamp,
    pub revoked_at: Option<Timestamp>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Caller {
    identity: Identity,
    agent: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Identity {
    /// Anyone at all.
    Stranger,
    /// Someone on this machine who showed no key.
    Local,
    /// Whoever can write the home, running an administration command.
    Administrator,
    /// Crossfoot itself, carrying out a payment that was scheduled.
    Outbox,
    Holder(Key),
}

impl Caller {
    pub fn stranger() -> Self {
        Self { identity: Identity::Stranger, agent: false }
    }

    pub fn local() -> Self {
        Self { identity: Identity::Local, agent: false }
    }

    pub fn administrator() -> Self {
        Self { identity: Identity::Administrator, agent: false }
    }

    pub fn outbox() -> Self {
        Self { identity: Identity::Outbox, agent: false }
    }

    pub fn holder_of(key: Key) -> Self {
        Self { agent: key.agent, identity: Identity::Holder(key) }
    }

    /// The same identity, acting through an agent.
    pub fn into_agent(self) -> Self {
        Self { agent: true, ..self }
    }

    pub fn key(&self) -> Option<&Key> {
        match &self.identity {
            Identity::Holder(key) => Some(key),
            _ => None,
        }
    }

    pub fn is_local(&self) -> bool {
        self.identity == Identity::Local
    }

    pub fn is_agent(&self) -> bool {
        self.agent
    }

    pub fn holds(&self, scope: Scope) -> bool {
        self.key().is_some_and(|key| key.scopes.contains(&scope)) && !(self.agent && scope.is_personal())
    }

    pub fn may_use(&self, collection: &Collection) -> bool {
        self.key().is_none_or(|key| key.collections.is_empty() || key.collections.contains(collection))
    }

    /// The collection to work in: the one asked for, or else the key's only one, or else the default.
    pub fn collection(&self, asked: Option<Collection>) -> Result<Collection> {
        let allowed: Vec<&Collection> = self.key().iter().flat_map(|key| &key.collections).collect();
        let collection = match (asked, allowed.as_slice()) {
            (Some(asked), _) => asked,
            (None, [only]) => (*only).clone(),
            (None, _) => Collection::default(),
        };
        if self.may_use(&collection) {
            return Ok(collection);
        }
        let allowed: Vec<&str> = allowed.into_iter().map(Collection::as_str).collect();
        Err(Error::new(
            Code::Forbidden,
            format!("This key may not use the collection {collection}."),
            format!("Set collection to one of: {}.", allowed.join(", ")),
        ))
    }
}

/// How logs name the caller: `ana/key_1f2e`, `agent:ana/key_1f2e`, `(local)`. No user name has brackets.
impl fmt::Display for Caller {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.agent {
            f.write_str("agent:")?;
        }
        match &self.identity {
            Identity::Stranger => f.write_str("(stranger)"),
            Identity::Local => f.write_str("(local)"),
            Identity::Administrator => f.write_str("(administrator)"),
            Identity::Outbox => f.write_str("(outbox)"),
            Identity::Holder(key) => write!(f, "{}/{}", key.user, key.key_id),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_agent_loses_the_personal_scopes_and_keeps_the_rest() {
        let person = Caller::holder_of(Key {
            key_id: "key_1".into(),
            user: "ana".into(),
            scopes: [Scope::Pay, Scope::Approve, Scope::Correct].into(),
            agent: false,
            collections: BTreeSet::new(),
            created_at: Timestamp::UNIX_EPOCH,
            revoked_at: None,
        });
        let held = |caller: &Caller| [Scope::Pay, Scope::Approve, Scope::Correct, Scope::Read].map(|s| caller.holds(s));
        assert_eq!(held(&person), [true, true, true, false]);
        assert_eq!(held(&person.into_agent()), [true, false, false, false]);
    }
}
