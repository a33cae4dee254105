//! The names that a listing gives to targets.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::format;
use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Write;

use super::Labels;
use super::survey::Survey;
use crate::operand::{AnyTarget, Place};
use crate::reflect::spelling::write_hex;
use crate::schema::{Anchor, Conventions};

#[derive(Clone, Default)]
pub(super) struct Aiming {
    pub(super) labels: Rc<Labels>,
    /// The given names of addresses that no line starts at.
    pub(super) constants: Rc<Labels>,
    /// Each target inside an instruction, with that instruction's start.
    inner: Rc<BTreeMap<u64, u64>>,
    /// Whether a target with no name is shown as its address, and not as the number that it stores.
    pub(super) shows_addresses: bool,
}

impl Aiming {
    pub(super) fn of_labels(labels: Rc<Labels>) -> Self {
        Self { labels, ..Self::default() }
    }

    /// The `given` labels, and one for each other line that a target names, or with `inner` lies in. A
    /// label in data starts a line there.
    pub(super) fn new(survey: &mut Survey, given: &Labels, inner: bool) -> Self {
        survey.landings.sort_unstable();
        survey.landings.dedup();
        let in_data: Vec<_> = survey
            .landings
            .iter()
            .chain(given.keys())
            .copied()
            .filter(|&it| survey.is_data(it) && survey.starts.first() <= Some(&it))
            .collect();
        if !in_data.is_empty() {
            survey.starts.extend(in_data);
            survey.starts.sort_unstable();
            survey.starts.dedup();
        }
        let is_start = |position: &u64| survey.starts.binary_search(position).is_ok();
        let (mut labels, constants): (Labels, Labels) =
            given.clone().into_iter().partition(|(position, _)| is_start(position));
        let (mut inside, mut unnamed) = (BTreeMap::new(), Vec::new());
        for &landing in survey.landings.iter().filter(|it| !given.contains_key(it)) {
            let start = match survey.starts.binary_search(&landing) {
                Ok(_) => landing,
                Err(next @ 1..)
                    if inner && let Some(&[start, _]) = survey.starts.get(next - 1..=next) =>
                {
                    *inside.entry(landing).or_insert(start)
                }
                Err(_) => continue,
            };
            unnamed.extend(
                (unnamed.last() != Some(&start) && !given.contains_key(&start)).then_some(start),
            );
        }
        let taken: BTreeSet<_> = given.values().flatten().collect();
        let names =
            (0u64..).map(|number| format!("L{number}")).filter(|name| !taken.contains(name));
        labels.append(&mut unnamed.into_iter().zip(names.map(|name| alloc::vec![name])).collect());
        Self {
            labels: Rc::new(labels),
            constants: Rc::new(constants),
            inner: Rc::new(inside),
            shows_addresses: false,
        }
    }

    /// The label that a position is given by, and the units from that to it.
    pub(super) fn label_for(&self, position: u64) -> Option<(&str, u64)> {
        let (start, names) = self
            .labels
            .get_key_value(&position)
            .or_else(|| self.labels.get_key_value(self.inner.get(&position)?))?;
        Some((names.first()?, position - start))
    }

    /// Writes a target of the instruction `at`, and says whether it did. A sum can need `brackets`.
    pub(super) fn write(
        &self,
        target: AnyTarget,
        at: Place,
        conventions: &Conventions,
        brackets: bool,
        text: &mut String,
    ) -> bool {
        let (position, anchor) = (target.resolve(at), target.addressing.anchor);
        let takes_address =
            anchor == Anchor::Zero || anchor != Anchor::Elsewhere && !conventions.has_distances;
        let (base, units) = match position {
            Some(position) if let Some((label, units)) = self.label_for(position) => {
                (label, i128::from(units))
            }
            _ if !takes_address => return false,
            Some(position)
                if let Some([name, ..]) = self.constants.get(&position).map(Vec::as_slice) =>
            {
                (name.as_str(), 0)
            }
            _ if !self.shows_addresses => return false,
            Some(position) => {
                let bits = if anchor == Anchor::Zero { target.addressing.bits } else { 16 };
                return write_hex(text, conventions.numbers, position, bits).is_ok();
            }
            None if anchor == Anchor::Zero => return false,
            None => (conventions.here, target.address(at).unwrap_or(0) - i128::from(at.start())),
        };
        match (units, brackets) {
            (0, _) => text.write_str(base),
            (_, true) => write!(text, "({base}{units:+})"),
            (_, false) => write!(text, "{base}{units:+}"),
        }
        .is_ok()
    }
}
