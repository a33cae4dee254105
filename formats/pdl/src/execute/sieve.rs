//! Most ops match nothing. A few look-ups tell so, and the matcher need not run for them.

use std::hash::Hash;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::link::Linked;
use crate::error::Result;
use crate::host::Host;
use crate::plan::{Guard, Site};
use crate::program::Program;

/// The part of the matcher that can have an effect for an op.
#[derive(Clone, Copy)]
pub(super) struct Stretch {
    pub(super) start: u32,
    pub(super) end: u32,
}

pub(super) struct Sieve<H: Host> {
    by_name: HashMap<H::Name, Sites<H>>,
    for_any_name: Sites<H>,
}

/// The sites that roots of one name can reach. Each number is the last end of some, or 0 for none.
struct Sites<H: Host> {
    /// Where a matcher that starts with a switch on the name goes on.
    start: u32,
    unguarded: u32,
    names: IndexMap<u32, HashMap<H::Name, u32>, RandomState>,
    attributes: IndexMap<(Option<u32>, H::Name), HashMap<H::Attribute, u32>, RandomState>,
    same: IndexMap<(u32, u32), u32, RandomState>,
}

impl<H: Host> Default for Sites<H> {
    fn default() -> Self {
        let (start, unguarded, names, attributes, same) = Default::default();
        Self { start, unguarded, names, attributes, same }
    }
}

impl<H: Host> Sieve<H> {
    pub(super) fn new(program: &Program, linked: &Linked<'_, H>, host: &mut H) -> Result<Self> {
        let mut sieve = Self { by_name: HashMap::default(), for_any_name: Sites::default() };
        for &Site { end, root, guard } in &program.plan.sites {
            let sites = match root {
                Some(name) => sieve.by_name.entry(linked.name(name)?).or_default(),
                None => &mut sieve.for_any_name,
            };
            let last = match guard {
                None => &mut sites.unguarded,
                Some(Guard::Name(operand, name)) => {
                    sites.names.entry(operand).or_default().entry(linked.name(name)?).or_default()
                }
                Some(Guard::Attribute(operand, key, value)) => {
                    let value = host.parse_attribute(program.constants.terms.text(value))?;
                    let cases = sites.attributes.entry((operand, linked.name(key)?)).or_default();
                    cases.entry(value).or_default()
                }
                Some(Guard::Same(left, right)) => sites.same.entry((left, right)).or_default(),
            };
            *last = end.max(*last);
        }
        // Nothing comes before address 0, so a switch there is on the root.
        for (&name, sites) in &mut sieve.by_name {
            sites.start = linked.name_cases.get(&(0, name)).copied().unwrap_or(0);
        }
        Ok(sieve)
    }

    #[inline(always)]
    pub(super) fn stretch(&self, host: &H, op: H::Op) -> Option<Stretch> {
        let mut stretch = Stretch { start: 0, end: self.for_any_name.end(host, op) };
        if let Some(sites) = self.by_name.get(&host.name(op)) {
            stretch = Stretch { start: sites.start, end: stretch.end.max(sites.end(host, op)) };
        }
        (stretch.end > 0).then_some(stretch)
    }
}

impl<H: Host> Sites<H> {
    #[inline(always)]
    fn end(&self, host: &H, op: H::Op) -> u32 {
        let operand = |index: u32| {
            ((index as usize) < host.operand_count(op)).then(|| host.operand(op, index as usize))
        };
        let definer = |index| host.defining_op(operand(index)?);
        let mut end = self.unguarded;
        for (&index, cases) in &self.names {
            end = end.max(look_up(cases, definer(index).map(|op| host.name(op))));
        }
        for (&(index, key), cases) in &self.attributes {
            let owner = index.map_or(Some(op), definer);
            end = end.max(look_up(cases, owner.and_then(|op| host.attribute(op, key))));
        }
        for (&(left, right), &last) in &self.same {
            end = end.max(if operand(left) == operand(right) { last } else { 0 });
        }
        end
    }
}

#[inline(always)]
fn look_up<K: Eq + Hash>(cases: &HashMap<K, u32>, key: Option<K>) -> u32 {
    key.and_then(|key| cases.get(&key).copied()).unwrap_or(0)
}
