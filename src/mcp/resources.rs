//! Resources. Each is an operation without arguments, so reading one is authorised and logged like any call.

use rmcp::model::Resource;

use crate::ops::{Entry, GetPolicy, ListRecentEvents};
use crate::settings::Profile;

pub const MEDIA_TYPE: &str = "application/json";

static RESOURCES: [(&str, Entry); 2] =
    [("crossfoot://policy", Entry::of::<GetPolicy>()), ("crossfoot://audit/recent", Entry::of::<ListRecentEvents>())];

pub fn offered_in(profile: Profile) -> impl Iterator<Item = &'static (&'static str, Entry)> {
    RESOURCES.iter().filter(move |_| matches!(profile, Profile::Payables | Profile::All))
}

pub fn describe((uri, Entry { spec, .. }): &(&str, Entry)) -> Resource {
    Resource::new(*uri, spec.name).with_title(spec.title).with_description(spec.description).with_mime_type(MEDIA_TYPE)
}
