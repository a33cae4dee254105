//! The changes between two locks that break stored code.
//!
//! Types are paired by where they are used, so their names are free to change.

use std::collections::{HashMap, HashSet, VecDeque};
use std::format;
use std::prelude::rust_2024::*;

use super::numbers::Renumbering;
use super::{Entry, Layout, Lock, LockedType};
use crate::tools::reference::inert;
use crate::tools::reference::layout::{IN_PATTERN, REQUIRES};

/// How many newtypes around an operand are looked through. A damaged file can have a cycle of them.
const MOST_NEWTYPES: usize = 32;

/// An account of each change. The numbers that `new` has given up are added to it as retired.
pub(super) fn compare(old: &Lock, new: &mut Lock) -> Vec<String> {
    let mut comparison = Comparison {
        old: Types::of(old),
        new: Types::of(new),
        is_version_1: old.version == 1,
        changes: Vec::new(),
        pairs: VecDeque::new(),
    };
    for set in old.sets() {
        match new.successor(old, set) {
            Some(other) => comparison.pairs.push_back((set, other)),
            None => comparison.changes.push(inert(&format!("the set {} is gone", set.name))),
        }
    }
    let (mut seen, mut retired) = (HashSet::new(), HashMap::<_, Vec<_>>::new());
    while let Some((old, new)) = comparison.pairs.pop_front() {
        if seen.insert((&old.name, &new.name)) {
            let start = comparison.changes.len();
            let given_up = comparison.types(old, new);
            for change in comparison.changes.iter_mut().skip(start) {
                *change = inert(&format!("{}: {change}", new.name));
            }
            retired.entry(new.name.clone()).or_default().extend(given_up);
        }
    }
    let changes = comparison.changes;
    for each in &mut new.types {
        each.retired = retired.remove(&each.name).unwrap_or_default();
    }
    changes
}

struct Types<'l>(HashMap<&'l str, &'l LockedType>);

impl<'l> Types<'l> {
    fn of(lock: &'l Lock) -> Self {
        Self(lock.types.iter().map(|each| (each.name.as_str(), each)).collect())
    }

    fn unwrap(&self, layout: &Layout) -> Unwrapped<'l> {
        let Layout { mut before, derived, mut after, .. } = layout.clone();
        let mut derived = derived.and_then(|name| self.0.get(name.as_str()).copied());
        let mut names = Vec::new();
        for _ in 0..MOST_NEWTYPES {
            names.extend(derived.and_then(|it| it.name.split('.').next()));
            let group = derived.filter(|it| it.class == "group" && it.heading.is_empty());
            let only = group.and_then(|it| it.entries.first()).filter(|it| it.notes.is_empty());
            let Some([(_, inner)]) = only.map(|entry| entry.fields.as_slice()) else {
                break;
            };
            (before, after) = (before + &inner.before, inner.after.clone() + &after);
            derived = inner.derived.as_deref().and_then(|name| self.0.get(name).copied());
        }
        Unwrapped { text: before + derived.map_or("", |_| "@") + &after, derived, names }
    }
}

/// A field's layout with its newtypes looked through.
struct Unwrapped<'l> {
    /// It has `@` in the place of `derived`.
    text: String,
    derived: Option<&'l LockedType>,
    /// The names of the newtypes and of `derived`, without the `.2` of a second type of one name.
    names: Vec<&'l str>,
}

impl Unwrapped<'_> {
    fn shown(&self) -> String {
        self.derived.map_or(self.text.clone(), |derived| self.text.replacen('@', &derived.name, 1))
    }
}

struct Comparison<'l> {
    old: Types<'l>,
    new: Types<'l>,
    is_version_1: bool,
    changes: Vec<String>,
    /// Types that are still to be compared.
    pairs: VecDeque<(&'l LockedType, &'l LockedType)>,
}

impl<'l> Comparison<'l> {
    /// Says which numbers `new` has given up.
    fn types(&mut self, old: &'l LockedType, new: &'l LockedType) -> Vec<Entry> {
        let is_set = |each: &LockedType| matches!(each.class.as_str(), "set" | "nested");
        if old.class != new.class && !(is_set(old) && is_set(new)) {
            let (was, is) = (&old.class, &new.class);
            self.changes.push(format!("this {is} stands where the {was} {} did", old.name));
            return Vec::new();
        }
        if old.heading != new.heading {
            let [was, is] =
                [old, new].map(|it| if it.heading.is_empty() { "plain" } else { &it.heading });
            self.changes.push(format!("its layout was \"{was}\", and is now \"{is}\""));
        }
        let renumbering = Renumbering::new(old, new);
        self.changes.extend(renumbering.changes());
        self.changes.extend(renumbering.outranked(!self.is_version_1));
        renumbering.pairs.iter().for_each(|(old, new)| self.fields(old, new));
        renumbering.given_up()
    }

    fn fields(&mut self, old: &'l Entry, new: &'l Entry) {
        let owner = if new.name.is_empty() { String::new() } else { format!("`{}`: ", new.name) };
        let mut changes = Vec::new();
        let successors: Vec<_> =
            (0..old.fields.len()).map(|at| old.successor_of_field(at, new)).collect();
        for ((name, was), successor) in old.fields.iter().zip(&successors) {
            match successor.and_then(|index| new.fields.get(index)) {
                Some((name, is)) => changes.extend(self.layouts(name, was, is)),
                None => changes.push(format!("operand `{name}` is gone")),
            }
        }
        let in_stream =
            |at: &&usize| new.fields.get(**at).is_some_and(|(_, it)| !is_in_pattern(it));
        if !successors.iter().flatten().filter(in_stream).is_sorted() {
            let [was, is] =
                [old, new].map(|it| Vec::from_iter(it.fields.iter().map(|(name, _)| &**name)));
            changes.push(format!("the order was {}, and is now {}", was.join(", "), is.join(", ")));
        }
        let last_kept = successors.iter().max().copied().flatten();
        for (index, (name, layout)) in new.fields.iter().enumerate() {
            let is_harmless = Some(index) > last_kept && can_be_left_out(layout);
            if !successors.contains(&Some(index)) && !is_harmless {
                changes.push(format!("operand `{name}` is new, and stored code lacks it"));
            }
        }
        let lost =
            old.notes.iter().filter(|it| !new.notes.contains(it) && !it.starts_with(REQUIRES));
        changes.extend(lost.map(|note| format!("\"{note}\" holds no more")));
        let gained = new.notes.iter().filter(|note| !old.notes.contains(note));
        changes.extend(gained.map(|note| format!("\"{note}\" is new")));
        if old.has_then != new.has_then && !self.is_version_1 {
            changes.push(format!("its `then` is {}", if new.has_then { "new" } else { "gone" }));
        }
        self.changes.extend(changes.into_iter().map(|change| format!("{owner}{change}")));
    }

    fn layouts(&mut self, name: &str, old: &Layout, new: &Layout) -> Option<String> {
        let (was, is) = (self.old.unwrap(old), self.new.unwrap(new));
        let [was, is] = if was.text != is.text && !is_only_wider(&was.text, &is.text) {
            [was.shown(), is.shown()]
        } else if self.is_another_type(&was, &is) {
            [old.to_string(), new.to_string()]
        } else {
            self.pairs.extend(was.derived.zip(is.derived));
            let lost_role = old.role.filter(|_| old.role != new.role)?;
            let role = new.role.map_or("no role".into(), |role| format!("the role `{role}`"));
            return Some(format!(
                "operand `{name}` had the role `{lost_role}`, and now has {role}"
            ));
        };
        Some(format!("operand `{name}` was {was}, and is now {is}"))
    }

    /// Whether a field that is stored as before has lost its type, and not only that type's name.
    fn is_another_type(&self, was: &Unwrapped<'_>, is: &Unwrapped<'_>) -> bool {
        let mut lost = was.names.iter().filter(|name| !is.names.contains(name)).peekable();
        let mut gained = is.names.iter().filter(|name| !was.names.contains(name));
        let takes_an_old_name =
            lost.peek().is_some() && gained.any(|name| self.old.0.contains_key(name));
        takes_an_old_name || lost.any(|name| self.new.0.contains_key(name))
    }
}

fn is_in_pattern(layout: &Layout) -> bool {
    layout.to_string().contains(IN_PATTERN)
}

/// Whether an instruction can end before such an operand.
fn can_be_left_out(layout: &Layout) -> bool {
    let text = layout.to_string();
    let needs_units = [", when ", " as codec ", ", aligned to "].iter().any(|it| text.contains(it));
    !needs_units && (text.starts_with("optional ") || text.contains(", to the end"))
}

/// Whether all that changed is a wider Rust type for an integer whose coding is stated.
fn is_only_wider(was: &str, is: &str) -> bool {
    fn split(text: &str) -> Option<(&str, u32, &str)> {
        let (kind, coding) = text.split_once(" as ").filter(|(kind, _)| !kind.contains(','))?;
        let stem = kind.trim_end_matches(|c: char| c.is_ascii_digit());
        let is_integer = stem.ends_with(['u', 'i']) && !coding.starts_with("codec ");
        Some((stem, kind.get(stem.len()..)?.parse().ok()?, coding)).filter(|_| is_integer)
    }
    split(was)
        .zip(split(is))
        .is_some_and(|(was, is)| (was.0, was.2) == (is.0, is.2) && was.1 < is.1)
}
