//! What a layout says after a field's storage: its link to the rest of the file, and its versions.
//!
//! The lock reads these words back, since it compares them by their parts.

use std::fmt;
use std::prelude::rust_2024::*;

const TABLE: &str = ", a table indexed by ";
const WITHIN: &str = ", with places in ";
const KEY: &str = ", the key";
const FILE_VERSION: &str = ", the file's version from ";
const VERSIONS: &str = ", in versions ";
const ELSE: &str = ", else ";
/// What a field without `default` has for one.
pub(super) const OWN_DEFAULT: &str = "its type's default";

/// A [`Link`](crate::schema::Link), with names for what it refers to.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum NamedLink {
    Table { index: String, first: u64 },
    Within { body: String },
    Key,
    FileVersion { first: u32, last: u32 },
}

/// The versions of a field that some lack.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct StoredIn {
    /// The first and the last.
    pub(super) versions: [u32; 2],
    pub(super) default: String,
}

impl NamedLink {
    /// What comes before the link that `text` ends in, and that link.
    pub(super) fn split_off(text: &str) -> Option<(&str, Self)> {
        if let Some((before, table)) = text.rsplit_once(TABLE) {
            let (index, first) = table.rsplit_once(" from ")?;
            Some((before, Self::Table { index: index.into(), first: first.parse().ok()? }))
        } else if let Some((before, known)) = text.rsplit_once(FILE_VERSION) {
            let (first, last) = known.split_once(" to ")?;
            let (first, last) = (first.parse().ok()?, last.parse().ok()?);
            Some((before, Self::FileVersion { first, last }))
        } else if let Some((before, body)) = text.rsplit_once(WITHIN) {
            Some((before, Self::Within { body: body.into() }))
        } else {
            Some((text.strip_suffix(KEY)?, Self::Key))
        }
    }
}

impl fmt::Display for NamedLink {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Table { index, first } => write!(f, "{TABLE}{index} from {first}"),
            Self::Within { body } => write!(f, "{WITHIN}{body}"),
            Self::Key => f.write_str(KEY),
            Self::FileVersion { first, last } => write!(f, "{FILE_VERSION}{first} to {last}"),
        }
    }
}

impl StoredIn {
    /// What comes before the versions that `text` ends in, and those.
    pub(super) fn split_off(text: &str) -> Option<(&str, Self)> {
        let (before, rest) = text.split_once(VERSIONS)?;
        let (range, default) = rest.split_once(ELSE)?;
        let (since, until) = range.split_once("..")?;
        let until =
            if until.is_empty() { u32::MAX } else { until.strip_prefix('=')?.parse().ok()? };
        Some((before, Self { versions: [since.parse().ok()?, until], default: default.into() }))
    }
}

impl fmt::Display for StoredIn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { versions, default } = self;
        match versions {
            [since, u32::MAX] => write!(f, "{VERSIONS}{since}..{ELSE}{default}"),
            [since, until] => write!(f, "{VERSIONS}{since}..={until}{ELSE}{default}"),
        }
    }
}
