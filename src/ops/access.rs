//! Who a call comes from, and whether they may make it. Listing and calling use the same rule.

use super::Spec;
use crate::domain::{Caller, Scope};
use crate::error::{Code, Error, Result};
use crate::service::Service;

/// What a front end knows about the other side before any argument is read.
#[derive(Clone)]
pub struct Client {
    pub transport: Transport,
    /// Over MCP any key acts as its owner's agent.
    pub over_mcp: bool,
    pub key: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Transport {
    /// The CLI or MCP over stdio: a process of the person who owns the home.
    Process,
    /// HTTP from this machine, and not by way of a proxy.
    Loopback,
    Network,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Public,
    /// Work with documents: a key with this scope, or a local caller who needs no key.
    Local(Scope),
    /// Only a key with this scope.
    Key(Scope),
}

impl Client {
    /// The CLI, or MCP over stdio, acting as `CROSSFOOT_API_KEY`.
    pub fn of_process(service: &Service, over_mcp: bool) -> Self {
        let key = service.settings().api_key.as_ref().map(|key| key.expose().to_owned());
        Self { transport: Transport::Process, over_mcp, key }
    }

    /// A key that is shown must be good, even where none was needed.
    pub(super) async fn authenticate(&self, service: &Service) -> Result<Caller> {
        let caller = match (&self.key, self.transport) {
            (Some(key), _) => service.key_holder(key).await?,
            (None, Transport::Process) => Caller::local(),
            (None, Transport::Loopback) if !service.has_keys().await? => Caller::local(),
            (None, _) => {
                let next = "Send the header `Authorization: Bearer KEY`. Get a key with: crossfoot keys create";
                return Err(Error::new(Code::Unauthenticated, "This call needs a key.", next));
            }
        };
        Ok(if self.over_mcp { caller.into_agent() } else { caller })
    }
}

impl Spec {
    pub fn authorise(&self, caller: &Caller) -> Result<()> {
        let scope = match self.access {
            Access::Public => return Ok(()),
            Access::Local(_) if caller.is_local() => return Ok(()),
            Access::Local(scope) | Access::Key(scope) => scope,
        };
        if caller.holds(scope) {
            return Ok(());
        }
        let next = if caller.is_agent() && scope.is_personal() {
            "Ask a person to do it; no agent can."
        } else {
            "Use a key that has it, from: crossfoot keys create"
        };
        Err(Error::new(Code::Forbidden, format!("{} needs a key with the scope {scope}.", self.name), next))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ops::{ListDocuments, Operation};

    #[test]
    fn a_local_caller_without_a_key_may_work_with_documents_and_nothing_else() {
        let allowed = |access, caller| Spec { access, ..ListDocuments::SPEC }.authorise(&caller).is_ok();
        assert!(allowed(Access::Local(Scope::Read), Caller::local()));
        assert!(!allowed(Access::Key(Scope::Read), Caller::local()));
        assert!(!allowed(Access::Local(Scope::Read), Caller::stranger()));
        assert!(allowed(Access::Public, Caller::stranger()));
    }
}
