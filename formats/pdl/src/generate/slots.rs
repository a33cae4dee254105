//! Giving each value a slot, and each range a store.

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::HashMap;

use super::function::{Block, Node, Var};
use super::order::Order;
use super::step::Step;
use crate::error::{Budget, Error, Result, ensure};

const MAX_MATCHER_SLOTS: usize = 4096;
const MAX_WORK: u64 = 1 << 27;

/// The slots and stores that are assigned to one function's values.
#[derive(Default)]
pub(super) struct Homes {
    /// The slot and the store of each value, by its index.
    pub(super) of: Vec<(usize, usize)>,
    pub(super) slots: usize,
    /// The number of stores in each class.
    pub(super) stores: [usize; 3],
}

impl Homes {
    fn new_store(&mut self, class: usize) -> usize {
        self.stores[class] += 1;
        self.stores[class] - 1
    }
}

/// A slot's live intervals, in step indices. `taken` maps the start of each to its end.
#[derive(Default)]
struct Slot {
    taken: BTreeMap<usize, usize>,
    stores: [Option<usize>; 3],
}

impl Slot {
    fn is_free(&self, during: &Range<usize>) -> bool {
        self.taken.range(..during.end).next_back().is_none_or(|(_, &end)| end <= during.start)
    }
}

pub(super) fn assign(order: &Order<'_, '_>) -> Result<Homes> {
    let function = order.function;
    let mut liveness = Liveness::new(order)?;
    let mut homes = Homes { of: vec![(0, 0); function.sorts.len()], ..Homes::default() };
    let mut slots = Vec::new();
    let in_turn = |homes: &mut Homes, var: Var| {
        let store = var.sort.store_class().map_or(0, |class| homes.new_store(class));
        homes.of[var.index] = (homes.slots, store);
        homes.slots += 1;
    };
    function.arguments.iter().for_each(|&argument| in_turn(&mut homes, argument));
    for (index, &(_, node)) in order.nodes.iter().enumerate() {
        for &var in &node.outputs {
            if !function.is_matcher {
                in_turn(&mut homes, var);
                continue;
            }
            let intervals = liveness.intervals(var, index)?;
            if !matches!(node.step, Step::CreateAttribute(_) | Step::CreateType(_)) {
                let taken = take_lowest(&mut slots, &intervals, &mut liveness.work);
                let lowest = taken.map_err(|error| function.blame(node, error))?;
                let store = |class: usize| {
                    *slots[lowest].stores[class].get_or_insert_with(|| homes.new_store(class))
                };
                // Slot 0 stays with the root.
                homes.of[var.index] = (lowest + 1, var.sort.store_class().map_or(0, store));
            }
        }
    }
    homes.slots += slots.len();
    Ok(homes)
}

fn take_lowest(
    slots: &mut Vec<Slot>,
    intervals: &[Range<usize>],
    work: &mut Budget,
) -> Result<usize> {
    let mut tries = 0;
    let mut fits =
        |slot: &Slot| intervals.iter().inspect(|_| tries += 1).all(|it| slot.is_free(it));
    let lowest = slots.iter().position(&mut fits).unwrap_or(slots.len());
    work.spend(tries)?;
    if lowest == slots.len() {
        ensure!(
            lowest + 1 < MAX_MATCHER_SLOTS,
            "the matcher needs more than the limit of {MAX_MATCHER_SLOTS} slots"
        );
        slots.push(Slot::default());
    }
    slots[lowest].taken.extend(intervals.iter().map(|interval| (interval.start, interval.end)));
    Ok(lowest)
}

struct Liveness<'o, 'f, 'a> {
    order: &'o Order<'f, 'a>,
    /// The indices of the steps that use each value.
    uses: Vec<Vec<usize>>,
    work: Budget,
}

impl<'o, 'f, 'a> Liveness<'o, 'f, 'a> {
    fn new(order: &'o Order<'f, 'a>) -> Result<Self> {
        let mut uses = vec![Vec::new(); order.function.sorts.len()];
        let mut is_defined = vec![false; uses.len()];
        order.function.arguments.iter().for_each(|var| is_defined[var.index] = true);
        for (index, &(_, node)) in order.nodes.iter().enumerate() {
            if !node.inputs.iter().all(|var| is_defined[var.index]) {
                return Err(undefined(order, node));
            }
            node.inputs.iter().for_each(|var| uses[var.index].push(index));
            node.outputs.iter().for_each(|var| is_defined[var.index] = true);
        }
        Ok(Self {
            order,
            uses,
            work: Budget::new(
                MAX_WORK,
                "the matcher is too intricate to give it slots in 2^27 steps",
            ),
        })
    }

    /// The live intervals of `var`, which the step at `definition` defines. They are found by
    /// walking back from each use. A path that misses the definition is an error.
    fn intervals(&mut self, var: Var, definition: usize) -> Result<Vec<Range<usize>>> {
        let Order { nodes, places, .. } = self.order;
        let (block, node) = nodes[definition];
        // The element of a loop belongs to the body.
        let home = if node.step == Step::ForEach { node.successors[1] } else { block };
        let mut ends = HashMap::from_iter([(home.0, definition + 1)]);
        for &user in &self.uses[var.index] {
            let fault = || undefined(self.order, nodes[user].1);
            let mut pending = vec![self.span_of_use(user, home).ok_or_else(fault)?];
            while let Some((block, end)) = pending.pop() {
                self.work.spend(1)?;
                if let Some(known) = ends.get_mut(&block.0) {
                    *known = end.max(*known);
                    continue;
                }
                ends.insert(block.0, end);
                let before = &places[block.0].predecessors;
                if before.is_empty() {
                    return Err(fault());
                }
                pending.extend(before.iter().map(|&block| (block, places[block.0].extent.end)));
            }
        }
        let start =
            |block: usize| if block == home.0 { definition } else { places[block].extent.start };
        Ok(joined(ends.into_iter().map(|(block, end)| start(block)..end).collect()))
    }

    /// The block in `home`'s region that contains the step `user`, and the index at which the use
    /// ends. A use by a loop, or inside one, keeps the value live for the whole loop.
    fn span_of_use(&self, mut user: usize, home: Block) -> Option<(Block, usize)> {
        let Order { nodes, places, .. } = self.order;
        loop {
            let (block, node) = nodes[user];
            match places[block.0].head {
                head if head != places[home.0].head => user = head?,
                _ if node.step == Step::ForEach => {
                    return Some((block, places[block.0].extent.end));
                }
                _ => return Some((block, user + 1)),
            }
        }
    }
}

fn undefined(order: &Order<'_, '_>, user: &Node<'_>) -> Error {
    order.function.blame(user, Error::new("it uses a value that is not defined on every path here"))
}

/// Sorts the intervals, and merges those that touch or overlap.
fn joined(mut intervals: Vec<Range<usize>>) -> Vec<Range<usize>> {
    intervals.sort_unstable_by_key(|interval| interval.start);
    intervals.dedup_by(|next, kept| {
        let touches = next.start <= kept.end;
        if touches {
            kept.end = kept.end.max(next.end);
        }
        touches
    });
    intervals
}
