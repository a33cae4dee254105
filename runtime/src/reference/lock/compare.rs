//! The changes between two locks that break stored code.
//!
//! Types are paired by where they are used, so their names are free to change.

use std::collections::{HashMap, HashSet, VecDeque};
use std::format;
use std::prelude::rust_2024::*;

use super::{Entry, Layout, Lock, LockedType, Numbers};
use crate::reference::inert;

/// How many newtypes around an operand are looked through. A damaged file can have a cycle of them.
const MOST_NEWTYPES: usize = 32;

/// An account of each change. The numbers that `new` has given up are added to it as retired.
pub(super) fn compare(old: &Lock, new: &mut Lock) -> Vec<String> {
    let mut comparison = Comparison {
        old: Types::of(old),
        new: Types::of(new),
        changes: Vec::new(),
        pairs: VecDeque::new(),
    };
    comparison.pair_sets(old, new);
    let (mut seen, mut retired) = (HashSet::new(), HashMap::<_, Vec<_>>::new());
    while let Some((old, new)) = comparison.pairs.pop_front() {
        if seen.insert((&old.name, &new.name)) {
            let start = comparison.changes.len();
            comparison.types(old, new);
            for change in comparison.changes.iter_mut().skip(start) {
                *change = inert(&format!("{}: {change}", new.name));
            }
            retired.entry(new.name.clone()).or_default().extend(given_up(old, new));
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

    /// The text around the type that is left when newtypes are looked through, and that type.
    fn unwrap(&self, layout: &Layout) -> (String, Option<&'l LockedType>) {
        let Layout { mut before, derived, mut after } = layout.clone();
        let mut derived = derived.and_then(|name| self.0.get(name.as_str()).copied());
        for _ in 0..MOST_NEWTYPES {
            let group = derived.filter(|it| it.class == "group" && it.heading.is_empty());
            let Some([(_, inner)]) = group.and_then(|it| Some(&*it.entries.first()?.fields)) else {
                break;
            };
            (before, after) = (before + &inner.before, inner.after.clone() + &after);
            derived = inner.derived.as_deref().and_then(|name| self.0.get(name).copied());
        }
        (before + derived.map_or("", |_| "@") + &after, derived)
    }
}

struct Comparison<'l> {
    old: Types<'l>,
    new: Types<'l>,
    changes: Vec<String>,
    /// Types that are still to be compared.
    pairs: VecDeque<(&'l LockedType, &'l LockedType)>,
}

impl<'l> Comparison<'l> {
    fn pair_sets(&mut self, old: &'l Lock, new: &'l Lock) {
        let sets = |lock: &'l Lock| Vec::from_iter(lock.types.iter().filter(|it| it.class == "set"));
        let (old, new) = (sets(old), sets(new));
        for set in &old {
            let is_only = old.len() == 1 && new.len() == 1;
            match new.iter().find(|other| is_only || other.name == set.name) {
                Some(other) => self.pairs.push_back((set, other)),
                None => self.changes.push(inert(&format!("the set {} is gone", set.name))),
            }
        }
    }

    fn types(&mut self, old: &'l LockedType, new: &'l LockedType) {
        let is_set = |each: &LockedType| matches!(each.class.as_str(), "set" | "nested");
        if old.class != new.class && !(is_set(old) && is_set(new)) {
            let (was, is) = (&old.class, &new.class);
            return self.changes.push(format!("this {is} stands where the {was} {} did", old.name));
        }
        if old.heading != new.heading {
            let [was, is] = [old, new].map(|it| if it.heading.is_empty() { "plain" } else { &it.heading });
            self.changes.push(format!("its layout was \"{was}\", and is now \"{is}\""));
        }
        let successors = successors(old, new);
        self.numbers(old, new, &successors);
        for (old, new) in old.entries.iter().zip(successors) {
            new.into_iter().for_each(|new| self.fields(old, new));
        }
    }

    fn numbers(&mut self, old: &LockedType, new: &LockedType, successors: &[Option<&Entry>]) {
        let noun = if new.class == "mask" { "bit" } else { "number" };
        let kept: HashSet<_> = successors.iter().flatten().map(|entry| &entry.name).collect();
        let pairs = || old.entries.iter().zip(successors.iter().copied());
        for added in new.entries.iter().filter(|entry| !kept.contains(&entry.name)) {
            let Some((owner, heir)) = pairs().find(|(owner, _)| overlap(owner, added)) else {
                continue;
            };
            let (name, owner, number) = (&added.name, &owner.name, Numbers::list(&owner.numbers));
            self.changes.push(match heir {
                Some(_) => format!(
                    "the new `{name}` takes {noun} {number} from `{owner}`; put it last, or give it a free {noun}"
                ),
                None => format!(
                    "{noun} {number} was `{owner}`, and is used again for `{name}`; \
                     if only the name is new, add `alias = {owner:?}`"
                ),
            });
        }
        for retired in &old.retired {
            if let Some(user) = new.entries.iter().find(|entry| overlap(entry, retired)) {
                let (owner, number) = (&retired.name, Numbers::list(&retired.numbers));
                self.changes.push(format!(
                    "{noun} {number} was retired with `{owner}`, and is used again for `{}`",
                    user.name
                ));
            }
        }
        for (gone, _) in pairs().filter(|(_, heir)| heir.is_none()) {
            let is_added = |entry: &&Entry| !kept.contains(&entry.name);
            if !new.entries.iter().filter(is_added).any(|added| overlap(gone, added)) {
                self.changes.push(format!("`{}` ({}) is gone", gone.name, place(gone, noun)));
            }
        }
        let moved: Vec<_> = pairs().filter_map(|(old, new)| Some((old, new?))).collect();
        // What an insertion pushes along is told once.
        for run in moved.chunk_by(|one, next| shift(*one).is_some() && shift(*one) == shift(*next)) {
            let Some(((old, new), others)) = run.split_first() else { continue };
            if !keeps_numbers(old, new) {
                let (name, was, is) = (&new.name, place(old, noun), place(new, noun));
                let others = others.last().map_or(String::new(), |(_, last)| {
                    format!("; all up to `{}` have moved with it", last.name)
                });
                self.changes.push(format!("`{name}` was {was}, and is now {is}{others}"));
            }
        }
    }

    fn fields(&mut self, old: &'l Entry, new: &'l Entry) {
        let owner = if new.name.is_empty() { String::new() } else { format!("`{}`: ", new.name) };
        let mut changes = Vec::new();
        let index_in = |entry: &Entry, name| entry.fields.iter().position(|(each, _)| each == name);
        // A field is known by its name, or if that has changed, by its place.
        let renamed = |index: usize| {
            new.fields.get(index).filter(|(name, _)| index_in(old, name).is_none()).map(|_| index)
        };
        let heirs = old.fields.iter().enumerate().map(|(at, (name, _))| index_in(new, name).or(renamed(at)));
        let heirs: Vec<_> = heirs.collect();
        for ((name, was), heir) in old.fields.iter().zip(&heirs) {
            match heir.and_then(|index| new.fields.get(index)) {
                Some((name, is)) => changes.extend(self.layouts(name, was, is)),
                None => changes.push(format!("operand `{name}` is gone")),
            }
        }
        if !heirs.iter().flatten().is_sorted() {
            let [was, is] = [old, new].map(|it| Vec::from_iter(it.fields.iter().map(|(name, _)| &**name)));
            changes.push(format!("the order was {}, and is now {}", was.join(", "), is.join(", ")));
        }
        let last_kept = heirs.iter().max().copied().flatten();
        for (index, (name, layout)) in new.fields.iter().enumerate() {
            let is_harmless = Some(index) > last_kept && can_be_left_out(layout);
            if !heirs.contains(&Some(index)) && !is_harmless {
                changes.push(format!("operand `{name}` is new, and stored code lacks it"));
            }
        }
        self.changes.extend(changes.into_iter().map(|change| format!("{owner}{change}")));
    }

    fn layouts(&mut self, name: &str, old: &Layout, new: &Layout) -> Option<String> {
        let ((was, old_type), (is, new_type)) = (self.old.unwrap(old), self.new.unwrap(new));
        if was == is || is_only_wider(&was, &is) {
            self.pairs.extend(old_type.zip(new_type));
            return None;
        }
        let shown = |text: &str, derived: Option<&LockedType>| {
            derived.map_or(text.into(), |derived| text.replacen('@', &derived.name, 1))
        };
        let (was, is) = (shown(&was, old_type), shown(&is, new_type));
        Some(format!("operand `{name}` was {was}, and is now {is}"))
    }
}

/// For each old entry, the new one that has its name, perhaps as an alias. A catch-all needs no name.
fn successors<'l>(old: &LockedType, new: &'l LockedType) -> Vec<Option<&'l Entry>> {
    let aliases = new.entries.iter().flat_map(|it| it.aliases.iter().map(move |name| (*name, it)));
    let by_name: HashMap<_, _> = aliases.chain(new.entries.iter().map(|it| (&*it.name, it))).collect();
    let catch_all = new.entries.iter().find(|entry| entry.numbers.is_empty());
    let successor = |entry: &Entry| {
        by_name.get(&*entry.name).copied().or(catch_all.filter(|_| entry.numbers.is_empty()))
    };
    old.entries.iter().map(successor).collect()
}

fn place(entry: &Entry, noun: &str) -> String {
    match entry.numbers.as_slice() {
        [] => "the catch-all".into(),
        numbers => format!("{noun} {}", Numbers::list(numbers)),
    }
}

fn meet<N: Ord + Copy>([first, last]: [N; 2], [other_first, other_last]: [N; 2]) -> bool {
    first <= other_last && other_first <= last
}

fn claims(entry: &Entry, numbers: &Numbers) -> bool {
    entry.numbers.iter().any(|it| meet(it.codes, numbers.codes) && meet(it.versions, numbers.versions))
}

fn overlap(one: &Entry, other: &Entry) -> bool {
    other.numbers.iter().any(|numbers| claims(one, numbers))
}

/// How far an entry with one run of numbers has moved.
fn shift((old, new): (&Entry, &Entry)) -> Option<i128> {
    let ([was], [is]) = (old.numbers.as_slice(), new.numbers.as_slice()) else { return None };
    let shift = i128::from(is.codes[0]) - i128::from(was.codes[0]);
    (shift != 0 && !keeps_numbers(old, new)).then_some(shift)
}

/// Whether each number of `old` still decodes as `new`, in each version that it did.
fn keeps_numbers(old: &Entry, new: &Entry) -> bool {
    let is_kept = |Numbers { codes, versions: [since, until] }: &Numbers| {
        let same = new.numbers.iter().filter(|it| it.codes[0] == codes[0] && it.codes[1] >= codes[1]);
        let mut spans: Vec<_> = same.map(|it| it.versions.map(u64::from)).collect();
        spans.sort_unstable();
        let reach = |next: u64, [from, to]: [u64; 2]| if from <= next { next.max(to + 1) } else { next };
        spans.into_iter().fold(u64::from(*since), reach) > u64::from(*until)
    };
    old.numbers.is_empty() == new.numbers.is_empty() && old.numbers.iter().all(is_kept)
}

/// The numbers of `old`, in use or retired, that nothing in `new` has.
fn given_up(old: &LockedType, new: &LockedType) -> Vec<Entry> {
    let is_free = |numbers: &&Numbers| !new.entries.iter().any(|entry| claims(entry, numbers));
    let entries = old.retired.iter().chain(&old.entries).map(|entry| Entry {
        name: entry.name.clone(),
        numbers: entry.numbers.iter().filter(is_free).cloned().collect(),
        ..Entry::default()
    });
    entries.filter(|entry| !entry.numbers.is_empty()).collect()
}

/// Whether an instruction can end before such an operand.
fn can_be_left_out(layout: &Layout) -> bool {
    let text = layout.to_string();
    let is_conditional = text.contains(", when ") || text.contains(" as codec ");
    !is_conditional && (text.starts_with("optional ") || text.contains(", to the end"))
}

/// Whether all that changed is a wider Rust type for an integer whose coding is stated.
fn is_only_wider(was: &str, is: &str) -> bool {
    fn split(text: &str) -> Option<(&str, u32, &str)> {
        let (kind, coding) = text.split_once(" as ").filter(|(kind, _)| !kind.contains(','))?;
        let stem = kind.trim_end_matches(|c: char| c.is_ascii_digit());
        let is_integer = stem.ends_with(['u', 'i']) && !coding.starts_with("codec ");
        Some((stem, kind.get(stem.len()..)?.parse().ok()?, coding)).filter(|_| is_integer)
    }
    split(was).zip(split(is)).is_some_and(|(was, is)| (was.0, was.2) == (is.0, is.2) && was.1 < is.1)
}
