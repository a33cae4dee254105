//! A filter in front of the matcher. Most ops match nothing, and a few hash look-ups of the plan's
//! guards show that without running the matcher.

use std::hash::Hash;

use foldhash::HashMap;

use super::link::Linked;
use crate::error::Result;
use crate::host::Host;
use crate::program::{Guard, Program, Site};

/// The range of the matcher's code that can have an effect for one op.
#[derive(Clone, Copy, Default)]
pub(super) struct Stretch {
    pub(super) start: u32,
    pub(super) end: u32,
}

/// The sites that require the same name of the root, or those that accept any name.
#[derive(Clone, Copy, Default)]
struct Group {
    number: u32,
    /// The code that must always run for this group, because it has sites without a guard.
    stretch: Stretch,
}

/// Maps a group's number and a probe's result to the highest `end` of the sites guarded by that
/// result.
type Ends<T> = HashMap<(u32, T), u32>;

/// Where to look for an attribute: the operand whose defining op has it (`None` for the root), and
/// its key.
type Key<H> = (Option<u32>, <H as Host>::Name);

pub(super) struct Sieve<H: Host> {
    by_name: HashMap<H::Name, Group>,
    for_any_name: Option<Group>,
    names: Vec<(u32, Ends<H::Name>)>,
    attributes: Vec<(Key<H>, Ends<H::Attribute>)>,
    same: Vec<((u32, u32), Ends<()>)>,
}

impl<H: Host> Sieve<H> {
    pub(super) fn new(program: &Program, linked: &Linked<'_, H>, host: &mut H) -> Result<Self> {
        let (by_name, for_any_name, names, attributes, same) = Default::default();
        let mut sieve = Self { by_name, for_any_name, names, attributes, same };
        for (number, &Site { end, root, guard }) in (0..).zip(&program.plan.sites) {
            let new = Group { number, ..Group::default() };
            let group = match root {
                Some(name) => sieve.by_name.entry(linked.name(name)?).or_insert(new),
                None => sieve.for_any_name.get_or_insert(new),
            };
            let last = match guard {
                None => &mut group.stretch.end,
                Some(Guard::Name(operand, name)) => {
                    entry(&mut sieve.names, operand, (group.number, linked.name(name)?))
                }
                Some(Guard::Attribute(operand, key, value)) => {
                    let value = host.parse_attribute(program.constants.terms.text(value))?;
                    let probe = (operand, linked.name(key)?);
                    entry(&mut sieve.attributes, probe, (group.number, value))
                }
                Some(Guard::Same(left, right)) => {
                    entry(&mut sieve.same, (left, right), (group.number, ()))
                }
            };
            *last = end.max(*last);
        }
        // A switch at address 0 can only test the root's name, so each group can start at its own
        // case.
        for (&name, group) in &mut sieve.by_name {
            group.stretch.start = linked.name_cases.get(&(0, name)).copied().unwrap_or(0);
        }
        Ok(sieve)
    }

    #[inline(always)]
    pub(super) fn stretch(&self, host: &H, op: H::Op) -> Option<Stretch> {
        let mut stretch = Stretch::default();
        if let Some(group) = self.by_name.get(&host.name(op)) {
            stretch = Stretch { end: self.end(group, host, op), ..group.stretch };
        }
        if let Some(group) = &self.for_any_name {
            stretch.end = stretch.end.max(self.end(group, host, op));
        }
        (stretch.end > 0).then_some(stretch)
    }

    /// The highest `end` of the group's sites whose guards `op` passes, or 0 if there is none.
    #[inline(always)]
    fn end(&self, &Group { number, stretch }: &Group, host: &H, op: H::Op) -> u32 {
        let operand = |index: u32| {
            ((index as usize) < host.operand_count(op)).then(|| host.operand(op, index as usize))
        };
        let definer = |index| host.defining_op(operand(index)?);
        let mut end = stretch.end;
        for (index, ends) in &self.names {
            end = end.max(look_up(ends, number, definer(*index).map(|op| host.name(op))));
        }
        for ((index, key), ends) in &self.attributes {
            let owner = index.map_or(Some(op), definer);
            end = end.max(look_up(ends, number, owner.and_then(|op| host.attribute(op, *key))));
        }
        for ((left, right), ends) in &self.same {
            end = end.max(look_up(ends, number, (operand(*left) == operand(*right)).then_some(())));
        }
        end
    }
}

fn entry<P: Eq, T: Eq + Hash>(probes: &mut Vec<(P, Ends<T>)>, probe: P, key: (u32, T)) -> &mut u32 {
    let index = probes.iter().position(|known| known.0 == probe).unwrap_or_else(|| {
        probes.push((probe, Ends::default()));
        probes.len() - 1
    });
    let ends = &mut probes[index].1;
    // Nearly all look-ups fail, which is quickest in a table that is mostly empty.
    ends.reserve(7 * ends.len());
    ends.entry(key).or_default()
}

#[inline(always)]
fn look_up<T: Eq + Hash>(ends: &Ends<T>, group: u32, found: Option<T>) -> u32 {
    found.and_then(|found| ends.get(&(group, found)).copied()).unwrap_or(0)
}
