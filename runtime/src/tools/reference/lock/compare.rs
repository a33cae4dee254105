//! The changes between two locks that break stored code.
//!
//! Types are paired by where they are used, so their names are free to change.

use std::collections::{HashMap, HashSet, VecDeque};
use std::format;
use std::prelude::rust_2024::*;

use super::growth::{can_be_left_out, followed_by_elements};
use super::numbers::Renumbering;
use super::released::{added, additions};
use super::{Entry, Layout, Lock, LockedType};
use crate::tools::reference::inert;
use crate::tools::reference::layout::{IN_PATTERN, KEPT_WIDTH, ORDERS, OWN_ENCODING, REQUIRES};
use crate::tools::reference::relation::NamedLink;

/// How many newtypes around an operand are looked through. A damaged file can have a cycle of them.
const MOST_NEWTYPES: usize = 32;

/// What a comparison finds.
pub(super) struct Outcome {
    /// An account of each change.
    pub(super) changes: Vec<String>,
    /// By the name of each old type, that of the first new one that stands where it did.
    pub(super) successors: HashMap<String, String>,
    /// By the name of each new type, the numbers that it has given up.
    pub(super) retired: HashMap<String, Vec<Entry>>,
}

/// The versions up to `closed` can gain nothing.
pub(super) fn compare(old: &Lock, new: &Lock, closed: Option<u32>) -> Outcome {
    let mut comparison = Comparison {
        old: Types::of(old),
        new: Types::of(new),
        is_version_1: old.version == 1,
        closed,
        followed_by_elements: followed_by_elements(new),
        only_order: only_order([old, new]),
        changes: Vec::new(),
        pairs: VecDeque::new(),
    };
    for root @ LockedType { class, name, .. } in old.roots() {
        match new.successor(old, root) {
            Some(other) => comparison.pairs.push_back((root, other)),
            None => comparison.changes.push(inert(&format!("the {class} {name} is gone"))),
        }
    }
    let (mut successors, mut retired) = (HashMap::new(), HashMap::<_, Vec<_>>::new());
    let mut seen = HashSet::new();
    while let Some((old, new)) = comparison.pairs.pop_front() {
        if seen.insert((&old.name, &new.name)) {
            let start = comparison.changes.len();
            let given_up = comparison.types(old, new);
            for change in comparison.changes.iter_mut().skip(start) {
                *change = inert(&format!("{}: {change}", new.name));
            }
            successors.entry(old.name.clone()).or_insert_with(|| new.name.clone());
            retired.entry(new.name.clone()).or_default().extend(given_up);
        }
    }
    Outcome { changes: comparison.changes, successors, retired }
}

/// The byte order that a field has whether it says so or not, since neither lock has any other.
fn only_order(locks: [&Lock; 2]) -> Option<&'static str> {
    let is_named = |order: &&str| {
        locks.iter().flat_map(|lock| &lock.types).any(|each| {
            let mut fields = each.entries.iter().flat_map(|entry| &entry.fields);
            each.heading.contains(order) || fields.any(|(_, it)| it.to_string().contains(order))
        })
    };
    let mut named = ORDERS.into_iter().filter(is_named);
    named.next().filter(|_| named.next().is_none())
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
            if !inner.relations().is_empty() {
                break;
            }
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
    closed: Option<u32>,
    followed_by_elements: HashSet<&'l str>,
    only_order: Option<&'static str>,
    changes: Vec<String>,
    /// Types that are still to be compared.
    pairs: VecDeque<(&'l LockedType, &'l LockedType)>,
}

impl<'l> Comparison<'l> {
    /// Says which numbers `new` has given up.
    fn types(&mut self, old: &'l LockedType, new: &'l LockedType) -> Vec<Entry> {
        if old.class != new.class && !(old.is_set() && new.is_set()) {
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
        let mut changes = renumbering.changes();
        if let Some(last) = self.closed.filter(|_| changes.is_empty()) {
            changes = additions(old, new, &renumbering.pairs, last);
        }
        self.changes.extend(changes);
        self.changes.extend(renumbering.outranked(!self.is_version_1));
        let can_grow = !self.followed_by_elements.contains(new.name.as_str());
        renumbering.pairs.iter().for_each(|(old, new)| self.fields(old, new, can_grow));
        renumbering.given_up()
    }

    fn fields(&mut self, old: &'l Entry, new: &'l Entry, can_grow: bool) {
        let owner = if new.name.is_empty() { String::new() } else { format!("`{}`: ", new.name) };
        let mut changes = Vec::new();
        let successors: Vec<_> =
            (0..old.fields.len()).map(|at| old.successor_of_field(at, new)).collect();
        for ((name, was), successor) in old.fields.iter().zip(&successors) {
            match successor.and_then(|index| new.fields.get(index)) {
                Some((name, is)) if !self.keeps_relations((old, was), (new, is)) => {
                    changes.push(format!("operand `{name}` was {was}, and is now {is}"));
                }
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
            let is_harmless = can_grow
                && Some(index) > last_kept
                && can_be_left_out(layout)
                && !self.takes_indices(layout);
            match self.closed {
                _ if successors.contains(&Some(index)) => {}
                Some(last) => changes.push(added(&format!("operand `{name}`"), last)),
                None if is_harmless => {}
                None => changes.push(format!("operand `{name}` is new, and stored code lacks it")),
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

    /// Whether a field is in the same versions, and is to the rest of its file what it was.
    fn keeps_relations(&self, (old, was): (&Entry, &Layout), (new, is): (&Entry, &Layout)) -> bool {
        use NamedLink::{FileVersion, Key, Table, Within};
        let place =
            |entry: &Entry, name: &str| entry.fields.iter().position(|(it, _)| inert(it) == name);
        let keeps_link = match (&was.link, &is.link) {
            (None, None | Some(Key)) | (Some(Key), Some(Key)) => true,
            (None, Some(Table { .. })) => !self.takes_indices(is),
            (Some(Table { index: was, first }), Some(Table { index: is, first: now_first })) => {
                let [was, is] =
                    [was, is].map(|it| Layout { derived: Some(it.clone()), ..Layout::default() });
                first == now_first
                    && !self.is_another_type(&self.old.unwrap(&was), &self.new.unwrap(&is))
            }
            (Some(Within { body: was }), Some(Within { body: is })) => {
                place(old, was).and_then(|it| old.successor_of_field(it, new)) == place(new, is)
            }
            (Some(FileVersion { first, last }), Some(FileVersion { first: from, last: to })) => {
                from <= first && last <= to
            }
            _ => false,
        };
        keeps_link && was.stored_in == is.stored_in
    }

    /// Whether it is a table for indices that had another.
    fn takes_indices(&self, layout: &Layout) -> bool {
        let Some(NamedLink::Table { index, .. }) = &layout.link else { return false };
        let mut fields = self.old.0.values().flat_map(|it| &it.entries).flat_map(|it| &it.fields);
        fields.any(
            |(_, it)| matches!(&it.link, Some(NamedLink::Table { index: old, .. }) if old == index),
        )
    }

    /// Whether all that the layout `was` stored reads the same in the layout `is`.
    fn reads_alike(&self, was: &str, is: &str) -> bool {
        let [was, mut is] = [was, is].map(|text| match self.only_order {
            Some(order) => text.replace(&format!(", {order}"), ""),
            None => text.into(),
        });
        let added = is.matches(KEPT_WIDTH).count().saturating_sub(was.matches(KEPT_WIDTH).count());
        is = is.replacen(KEPT_WIDTH, "", added);
        was == is || is_only_wider(&was, &is)
    }

    fn layouts(&mut self, name: &str, old: &Layout, new: &Layout) -> Option<String> {
        let (was, is) = (self.old.unwrap(old), self.new.unwrap(new));
        let [was, is] = if !self.reads_alike(&was.text, &is.text) {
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

/// Whether all that changed is a wider Rust type for an integer whose coding is stated.
fn is_only_wider(was: &str, is: &str) -> bool {
    fn split(text: &str) -> Option<(&str, u32, &str)> {
        let (kind, coding) = text.split_once(" as ").filter(|(kind, _)| !kind.contains(','))?;
        let stem = kind.trim_end_matches(|c: char| c.is_ascii_digit());
        let is_integer = stem.ends_with(['u', 'i'])
            && !["codec ", OWN_ENCODING].iter().any(|it| coding.starts_with(it));
        Some((stem, kind.get(stem.len()..)?.parse().ok()?, coding)).filter(|_| is_integer)
    }
    split(was)
        .zip(split(is))
        .is_some_and(|(was, is)| (was.0, was.2) == (is.0, is.2) && was.1 < is.1)
}
