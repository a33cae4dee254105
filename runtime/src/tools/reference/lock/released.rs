//! The part of a lock that the released versions have.
//!
//! It reads as if the last of them went on for ever. So the lock of a set is the same before and after
//! a later version is begun, and two such locks are compared as any others are.

use std::collections::{HashMap, HashSet};
use std::format;
use std::prelude::rust_2024::*;

use super::{Entry, Layout, Lock, LockedType, Numbers};
use crate::tools::reference::relation::{NamedLink, StoredIn};
use crate::tools::reference::versions::ALL_VERSIONS;

impl Lock {
    /// The lock without what only versions after `last` have. With no `last`, that is all of it.
    pub(super) fn up_to(&self, last: Option<u32>) -> Self {
        let Some(last) = last else { return self.clone() };
        let released = self.types.iter().filter(|each| !each.is_file_after(last));
        let mut types: Vec<_> = released.map(|each| each.up_to(last)).collect();
        let used = used_names(&types);
        types.retain(|each| used.contains(&each.name));
        Self { version: self.version, released: Some(last), types }
    }
}

/// The names of the roots, and of the types that those hold.
fn used_names(types: &[LockedType]) -> HashSet<String> {
    let by_name: HashMap<_, _> = types.iter().map(|each| (&each.name, each)).collect();
    let mut open: Vec<_> = types.iter().filter(|it| it.is_root()).map(|it| &it.name).collect();
    let mut used = HashSet::new();
    while let Some(name) = open.pop() {
        let entries = by_name.get(name).filter(|_| used.insert(name.clone())).map(|it| &it.entries);
        for (_, layout) in entries.into_iter().flatten().flat_map(|entry| &entry.fields) {
            open.extend(&layout.derived);
            if let Some(NamedLink::Table { index, .. }) = &layout.link {
                open.push(index);
            }
        }
    }
    used
}

impl LockedType {
    /// Whether it is a file that has no version up to `last`.
    fn is_file_after(&self, last: u32) -> bool {
        let mut links = self.entries.iter().flat_map(|it| &it.fields).map(|(_, it)| &it.link);
        self.class == "file"
            && links
                .any(|it| matches!(it, Some(NamedLink::FileVersion { first, .. }) if *first > last))
    }

    fn up_to(&self, last: u32) -> Self {
        let released = |all: &[Entry]| all.iter().filter_map(|entry| entry.up_to(last)).collect();
        Self { entries: released(&self.entries), retired: released(&self.retired), ..self.clone() }
    }
}

impl Entry {
    fn up_to(&self, last: u32) -> Option<Self> {
        let numbers = self.numbers.iter().filter_map(|numbers| {
            Some(Numbers { versions: range_up_to(numbers.versions, last)?, ..numbers.clone() })
        });
        let numbers: Vec<_> = numbers.collect();
        if numbers.is_empty() && !self.numbers.is_empty() {
            return None;
        }
        let mut fields = Vec::new();
        for (place, (name, layout)) in self.fields.iter().enumerate() {
            // The fields of a tuple are named by their places.
            let name =
                if *name == place.to_string() { fields.len().to_string() } else { name.clone() };
            fields.extend(layout.up_to(last).map(|layout| (name, layout)));
        }
        Some(Self { numbers, fields, ..self.clone() })
    }

    /// Says that a retired number was in use in no version after `last`.
    pub(super) fn end_at(&mut self, last: u32) {
        self.numbers.iter_mut().for_each(|it| it.versions[1] = it.versions[1].min(last));
    }

    /// The first and the last version in which it has a number.
    fn span(&self) -> Option<[u32; 2]> {
        let ranges = self.numbers.iter().map(|numbers| numbers.versions);
        ranges.reduce(|[since, until], [other_since, other_until]| {
            [since.min(other_since), until.max(other_until)]
        })
    }
}

impl Layout {
    fn up_to(&self, last: u32) -> Option<Self> {
        let mut layout = self.clone();
        if let Some(StoredIn { versions, default }) = layout.stored_in.take() {
            let versions = range_up_to(versions, last)?;
            layout.stored_in = (versions != ALL_VERSIONS).then_some(StoredIn { versions, default });
        }
        if let Some(NamedLink::FileVersion { last: known, .. }) = &mut layout.link {
            *known = last.min(*known);
        }
        Some(layout)
    }
}

fn range_up_to([since, until]: [u32; 2], last: u32) -> Option<[u32; 2]> {
    (since <= last).then_some([since, if until >= last { u32::MAX } else { until }])
}

/// An account of each variant or flag that the versions up to `last` have gained, which their readers
/// would refuse. `pairs` has each old entry with its successor.
pub(super) fn additions(
    old: &LockedType,
    new: &LockedType,
    pairs: &[(&Entry, &Entry)],
    last: u32,
) -> Vec<String> {
    if old.entries.iter().any(|entry| entry.numbers.is_empty()) {
        return Vec::new();
    }
    let is_added = |entry: &&Entry| {
        let Some([since, until]) = entry.span() else { return false };
        let mut before = pairs.iter().filter(|(_, new)| core::ptr::eq(*new, *entry));
        !before.any(|(old, _)| old.span().is_some_and(|[from, to]| from <= since && until <= to))
    };
    new.entries
        .iter()
        .filter(is_added)
        .map(|entry| added(&format!("`{}`", entry.name), last))
        .collect()
}

/// The account of something that the versions up to `last` have gained.
pub(super) fn added(what: &str, last: u32) -> String {
    let next = u64::from(last) + 1;
    format!("{what} is new in a released version; keep it to `versions = {next}..`")
}
