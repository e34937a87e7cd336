//! Users, their keys, and who a key belongs to. A secret is shown once and never stored.

use std::collections::BTreeSet;

use serde::Serialize;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::Service;
use crate::domain::{Caller, Collection, Key, Scope, User};
use crate::error::{Code, Error, Result};
use crate::store::{Event, random_hex};

const MAX_NAME_LENGTH: usize = 64;

pub struct NewKey {
    pub user: String,
    pub scopes: BTreeSet<Scope>,
    pub agent: bool,
    /// Empty for every collection.
    pub collections: BTreeSet<Collection>,
}

#[derive(Serialize)]
pub struct CreatedKey {
    #[serde(flatten)]
    pub details: Key,
    #[serde(rename = "key")]
    pub secret: String,
}

impl Service {
    pub async fn add_user(&self, name: &str) -> Result<User> {
        self.audited(&Caller::administrator(), "add_user", self.try_add_user(name).await).await
    }

    pub async fn create_key(&self, new: NewKey) -> Result<CreatedKey> {
        self.audited(&Caller::administrator(), "create_key", self.try_create_key(new).await).await
    }

    pub async fn revoke_key(&self, key_id: &str) -> Result<Key> {
        self.audited(&Caller::administrator(), "revoke_key", self.try_revoke_key(key_id).await).await
    }

    async fn try_add_user(&self, name: &str) -> Result<User> {
        let name = user_name(name)?;
        let mut write = self.store.write().await?;
        if write.has_user(&name).await? {
            let next = "Choose another name, or create a key for this user.";
            return Err(Error::new(Code::Conflict, format!("The user {name} already exists."), next));
        }
        let user = User { name, created_at: write.now() };
        write.add_user(&user).await?;
        write.commit(Event::new(&Caller::administrator(), "user_added", json!({"name": user.name}))).await?;
        Ok(user)
    }

    pub async fn users(&self) -> Result<Vec<User>> {
        self.store.users().await
    }

    async fn try_create_key(&self, new: NewKey) -> Result<CreatedKey> {
        let NewKey { user, scopes, agent, collections } = new;
        if let Some(scope) = scopes.iter().find(|scope| agent && scope.is_personal()) {
            let next = "Leave the scope out, or create the key for a person.";
            return Err(Error::new(Code::Forbidden, format!("An agent's key can never hold {scope}."), next));
        }
        let user = user_name(&user)?;
        let mut write = self.store.write().await?;
        if !write.has_user(&user).await? {
            let next = format!("Add the user first: crossfoot users add {user}");
            return Err(Error::new(Code::NotFound, format!("There is no user {user}."), next));
        }
        let key_id = format!("key_{}", random_hex::<6>()?);
        let secret = format!("cf_{}", random_hex::<32>()?);
        let key = Key { key_id, user, scopes, agent, collections, created_at: write.now(), revoked_at: None };
        write.add_key(&key, &hash(&secret)).await?;
        write.commit(Event::new(&Caller::administrator(), "key_created", json!(key))).await?;
        Ok(CreatedKey { details: key, secret })
    }

    pub async fn keys(&self) -> Result<Vec<Key>> {
        self.store.keys().await
    }

    async fn try_revoke_key(&self, key_id: &str) -> Result<Key> {
        let mut write = self.store.write().await?;
        // The argument is not repeated, since people paste the secret here by mistake.
        let key = write.revoke_key(key_id).await?.ok_or_else(|| {
            Error::new(Code::NotFound, "There is no key with this id.", "Take the id from: crossfoot keys list")
        })?;
        write.commit(Event::new(&Caller::administrator(), "key_revoked", json!({"key_id": key_id}))).await?;
        Ok(key)
    }

    /// Whether a key was ever created. Revoking does not undo that.
    pub async fn has_keys(&self) -> Result<bool> {
        self.store.has_keys().await
    }

    /// The holder of this secret, unless it is unknown or revoked.
    pub async fn key_holder(&self, secret: &str) -> Result<Caller> {
        let refusal = |message| Error::new(Code::Unauthenticated, message, "Get a key with: crossfoot keys create");
        let key = self.store.key_with_hash(&hash(secret)).await?.ok_or_else(|| refusal("This key is not known."))?;
        let revoked = key.revoked_at.is_some();
        let caller = Caller::holder_of(key);
        if revoked {
            return self.audited(&caller, "authenticate", Err(refusal("This key was revoked."))).await;
        }
        Ok(caller)
    }
}

/// A secret has 256 random bits, so a slow or salted hash would add nothing.
fn hash(secret: &str) -> String {
    hex::encode(Sha256::digest(secret))
}

/// Lower-case ASCII, so that one person cannot become two by a capital or a look-alike letter.
fn user_name(name: &str) -> Result<String> {
    let sound = name.len() <= MAX_NAME_LENGTH
        && name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || ".-_+@".contains(c));
    sound.then(|| name.to_ascii_lowercase()).ok_or_else(|| {
        Error::new(
            Code::InvalidArgument,
            format!("{name:?} cannot be a user's name."),
            format!("Use a login or an email address: up to {MAX_NAME_LENGTH} of a-z, 0-9 and . - _ + @"),
        )
    })
}
