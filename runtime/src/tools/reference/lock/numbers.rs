//! The changes to a type's numbers and bit patterns that break stored code.

use std::collections::{HashMap, HashSet};
use std::format;
use std::prelude::rust_2024::*;
use std::ptr::from_ref;

use super::pattern::Pattern;
use super::{Entry, LockedType, Numbers};
use crate::tools::reference::layout::Key;

/// A type as it was and as it is.
pub(super) struct Renumbering<'l> {
    old: &'l LockedType,
    new: &'l LockedType,
    /// Each old entry, and the new one that has its name, perhaps as an alias.
    successors: Vec<(&'l Entry, Option<&'l Entry>)>,
    /// Those that have one.
    pub(super) pairs: Vec<(&'l Entry, &'l Entry)>,
}

impl<'l> Renumbering<'l> {
    pub(super) fn new(old: &'l LockedType, new: &'l LockedType) -> Self {
        let aliases = |entry: &'l Entry| entry.aliases.iter().map(move |name| (*name, entry));
        let names = new.entries.iter().map(|entry| (entry.name.as_str(), entry));
        // Variants of different versions can share a name.
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for (name, entry) in names.chain(new.entries.iter().flat_map(aliases)) {
            by_name.entry(name).or_default().push(entry);
        }
        let catch_all = new.entries.iter().find(|entry| entry.numbers.is_empty());
        let successor = |entry: &Entry| {
            let named = by_name.get(&*entry.name).map_or(&[][..], Vec::as_slice);
            let best = named.iter().find(|new| keeps_numbers(entry, new)).or(named.first());
            best.copied().or(catch_all.filter(|_| entry.numbers.is_empty()))
        };
        let successors: Vec<_> = old.entries.iter().map(|it| (it, successor(it))).collect();
        let pairs = successors.iter().filter_map(|&(old, new)| Some((old, new?))).collect();
        Self { old, new, successors, pairs }
    }

    pub(super) fn changes(&self) -> Vec<String> {
        let kept: HashSet<_> = self.pairs.iter().map(|(_, new)| from_ref(*new)).collect();
        let is_added = |entry: &&Entry| !kept.contains(&from_ref(*entry));
        let added: Vec<_> = self.new.entries.iter().filter(is_added).collect();
        let mut changes: Vec<_> = added.iter().filter_map(|added| self.taken_by(added)).collect();
        for retired in &self.old.retired {
            let users = self.new.entries.iter().filter(|entry| self.overlap(entry, retired));
            changes.extend(users.map(|Entry { name, .. }| {
                let (place, owner) = (self.place(retired), &retired.name);
                format!("{place} was retired with `{owner}`, and is used again for `{name}`")
            }));
        }
        for (gone, _) in self.successors.iter().filter(|(_, successor)| successor.is_none()) {
            if !added.iter().any(|added| self.overlap(gone, added)) {
                changes.push(format!("`{}` ({}) is gone", gone.name, self.place(gone)));
            }
        }
        let pairs = &self.pairs;
        // An insertion moves all later variants by the same amount, so they share one message.
        let runs = pairs.chunk_by(|&one, &next| shift(one).is_some() && shift(one) == shift(next));
        changes.extend(runs.filter_map(|run| self.moved(run)));
        changes
    }

    /// An account of each old variant that now wins bits from another, by its rank or by a new form.
    pub(super) fn outranked(&self, had_ranks: bool) -> Vec<String> {
        let pairs = &self.pairs;
        let mut changes = Vec::new();
        for &(old_winner, winner) in pairs {
            for &(old_loser, loser) in pairs.iter().filter(|(_, loser)| loser.rank < winner.rank) {
                let won_before = |form: &Numbers| {
                    let is_old =
                        |old: &Numbers| covers((&form.key, winner), (&old.key, old_winner));
                    (!had_ranks || old_winner.rank > old_loser.rank)
                        && self.overlap(old_winner, old_loser)
                        && old_winner.numbers.iter().any(is_old)
                };
                let is_newly_won = |form| self.takes_any_of(old_loser, form) && !won_before(form);
                if winner.numbers.iter().any(is_newly_won) {
                    let (winner, place, loser) = (&winner.name, self.place(old_loser), &loser.name);
                    changes.push(format!("`{winner}` now outranks `{loser}` in its {place}"));
                }
            }
        }
        changes
    }

    fn taken_by(&self, added: &Entry) -> Option<String> {
        let can_lose =
            |successor: &Option<&Entry>| successor.is_none_or(|it| it.rank <= added.rank);
        let mut losers = self.successors.iter().filter(|(_, successor)| can_lose(successor));
        let (owner, successor) = losers.find(|(owner, _)| self.overlap(owner, added))?;
        let (name, place, owner) = (&added.name, self.place(owner), &owner.name);
        Some(match successor {
            Some(_) => format!("the new `{name}` takes {place} from `{owner}`; give it a free one"),
            None => format!(
                "{place} was `{owner}`, and is used again for `{name}`; \
                 if only the name is new, add `alias = {owner:?}`"
            ),
        })
    }

    fn moved(&self, run: &[(&Entry, &Entry)]) -> Option<String> {
        let ((old, new), others) = run.split_first()?;
        let others = others.last().map_or(String::new(), |(_, last)| {
            format!("; all up to `{}` have moved with it", last.name)
        });
        let (name, was, is) = (&new.name, self.place(old), self.place(new));
        (!keeps_numbers(old, new)).then(|| format!("`{name}` was {was}, and is now {is}{others}"))
    }

    /// The old numbers, in use or retired, that nothing has now.
    pub(super) fn given_up(&self) -> Vec<Entry> {
        let is_free =
            |numbers: &&Numbers| !self.new.entries.iter().any(|it| self.takes_any_of(it, numbers));
        let is_kept = |old, new: &Option<&Entry>| new.is_some_and(|new| keeps_numbers(old, new));
        let changed = self.successors.iter().filter(|(old, new)| !is_kept(old, new));
        let entries =
            self.old.retired.iter().chain(changed.map(|(old, _)| *old)).map(|entry| Entry {
                name: entry.name.clone(),
                numbers: entry.numbers.iter().filter(is_free).cloned().collect(),
                ..Entry::default()
            });
        entries.filter(|entry| !entry.numbers.is_empty()).collect()
    }

    fn place(&self, entry: &Entry) -> String {
        let noun = match entry.numbers.first().map(|numbers| &numbers.key) {
            None => return "the catch-all".into(),
            Some(Key::Pattern(_)) => "pattern",
            Some(Key::Codes(_)) if self.new.class == "mask" => "bit",
            Some(Key::Codes(_)) => "number",
        };
        format!("{noun} {}", Numbers::list(&entry.numbers))
    }

    fn overlap(&self, one: &Entry, other: &Entry) -> bool {
        other.numbers.iter().any(|numbers| self.takes_any_of(one, numbers))
    }

    fn takes_any_of(&self, entry: &Entry, numbers: &Numbers) -> bool {
        let mut same_time = entry.numbers.iter().filter(|it| meet(it.versions, numbers.versions));
        same_time.any(|own| match (&own.key, &numbers.key) {
            (Key::Codes(own), Key::Codes(other)) => meet(*own, *other),
            (Key::Pattern(own), Key::Pattern(other)) => {
                let [own, other] = [own, other].map(|text| Pattern::parse(text, |name| name));
                let big_endian = self.new.heading.starts_with("big-endian");
                let in_operand = self.new.class != "set";
                own.zip(other).is_none_or(|(own, it)| own.overlaps(&it, big_endian, in_operand))
            }
            _ => false,
        })
    }
}

fn meet<N: Ord + Copy>([first, last]: [N; 2], [other_first, other_last]: [N; 2]) -> bool {
    first <= other_last && other_first <= last
}

/// How far an entry with one run of numbers has moved.
fn shift((old, new): (&Entry, &Entry)) -> Option<i128> {
    let first = |entry: &Entry| match entry.numbers.as_slice() {
        [Numbers { key: Key::Codes([first, _]), .. }] => Some(i128::from(*first)),
        _ => None,
    };
    Some(first(new)? - first(old)?).filter(|shift| *shift != 0)
}

/// Whether each number of `old` still decodes as `new`, in each version that it did.
fn keeps_numbers(old: &Entry, new: &Entry) -> bool {
    let is_kept = |Numbers { key, versions: [since, until] }: &Numbers| {
        let same = new.numbers.iter().filter(|numbers| covers((&numbers.key, new), (key, old)));
        let mut spans: Vec<_> = same.map(|numbers| numbers.versions.map(u64::from)).collect();
        spans.sort_unstable();
        let reach =
            |next: u64, [from, to]: [u64; 2]| if from <= next { next.max(to + 1) } else { next };
        spans.into_iter().fold(u64::from(*since), reach) > u64::from(*until)
    };
    old.numbers.is_empty() == new.numbers.is_empty() && old.numbers.iter().all(is_kept)
}

fn covers<'l>((is, new): (&'l Key, &'l Entry), (was, old): (&'l Key, &'l Entry)) -> bool {
    match (is, was) {
        (Key::Codes([first, last]), Key::Codes([old_first, old_last])) => {
            first == old_first && last >= old_last
        }
        (Key::Pattern(is), Key::Pattern(was)) => {
            // In a pattern, the fields of a tuple are `_0` and `_1`.
            let bare = |name: &'l str| name.strip_prefix('_').unwrap_or(name);
            let renamed = |name: &'l str| {
                let index = old.fields.iter().position(|(each, _)| bare(each) == bare(name));
                let successor =
                    index.and_then(|index| new.fields.get(old.successor_of_field(index, new)?));
                bare(successor.map_or(name, |(name, _)| name))
            };
            let patterns = Pattern::parse(is, bare).zip(Pattern::parse(was, renamed));
            is == was || patterns.is_some_and(|(is, was)| is.covers(&was))
        }
        _ => false,
    }
}
