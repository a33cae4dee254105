//! The verifier. Jumps only go forward, so one pass in address order visits each instruction after
//! all its predecessors, and can track the sort that each slot holds on every path.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};
use opcodec::Instruction;

use super::constants::{Constants, Role};
use super::effects::{self, Effect};
use super::parts::Parts;
use crate::bytecode::{Mem, Op, Section, Store, instructions};
use crate::error::{Budget, Error, Result, bail, ensure};
use crate::sort::Sort;

pub(crate) const MAX_LOOP_DEPTH: usize = 64;
const MAX_BENEFIT: u16 = i16::MAX as u16;
const MAX_CODE_BYTES: usize = 1 << 28;
const MAX_WORK: u64 = 1 << 28;

/// The constants and native functions that reachable code uses, and that linking must resolve.
#[derive(Debug, Clone, Default)]
pub(crate) struct Needs {
    pub(crate) constants: BTreeSet<(Mem, Role)>,
    pub(crate) constraints: BTreeSet<u16>,
    pub(crate) rewrites: BTreeSet<u16>,
}

/// The verifier's knowledge just before an instruction.
#[derive(Clone, Default)]
struct State {
    /// The sort in each slot and store, up to the highest one written. See [`slot_cell`] for the
    /// order.
    cells: Vec<Option<Sort>>,
    /// The addresses of the enclosing loops.
    loops: Vec<u32>,
}

/// The index of a slot in [`State::cells`]. Slots and the three classes of stores are interleaved,
/// so a program that uses only low numbers has a short state.
fn slot_cell(slot: Mem) -> usize {
    slot.index() * 4
}

struct Verifier<'a> {
    parts: &'a Parts,
    constants: &'a Constants,
    needs: Needs,
    work: Budget,
    state: State,
    /// The states at the jump targets that lie ahead.
    ahead: BTreeMap<u32, State>,
    /// The cells that each loop's body writes. Their contents are unknown at the loop's head.
    written_in: HashMap<u32, HashSet<usize>>,
    /// Each rewriter's address, with the sorts that a match hands to it.
    calls: indexmap::IndexSet<(u32, Vec<Sort>)>,
}

pub(super) fn program(parts: &Parts, constants: &Constants) -> Result<Needs> {
    check_tables(parts)?;
    let (needs, state, ahead, written_in, calls) = Default::default();
    let work = Budget::new(MAX_WORK, "the program is too intricate to verify in 2^28 steps");
    let mut verifier = Verifier { parts, constants, needs, work, state, ahead, written_in, calls };
    let starts = verifier.rewriter_starts()?;
    verifier.matcher()?;
    if !verifier.written_in.is_empty() {
        verifier.matcher()?;
    }
    for (index, pattern) in parts.patterns.iter().enumerate() {
        let address = pattern.rewriter_address;
        ensure!(starts.contains(&address), "pattern {index}: no rewriter starts at word {address}");
    }
    for (address, arguments) in std::mem::take(&mut verifier.calls) {
        verifier.rewriter(address, &arguments)?;
    }
    Ok(verifier.needs)
}

fn check_tables(parts: &Parts) -> Result<()> {
    let Parts { memory, patterns, matcher, rewriters, .. } = parts;
    ensure!(
        matcher.len() + rewriters.len() <= MAX_CODE_BYTES,
        "the code is over the limit of 256 MiB"
    );
    ensure!(memory.values > 0, "the memory has no slot for the op to match");
    match patterns.iter().position(|pattern| pattern.benefit > MAX_BENEFIT) {
        Some(index) => bail!("pattern {index}: its benefit is over the limit of {MAX_BENEFIT}"),
        None => Ok(()),
    }
}

impl Verifier<'_> {
    /// Checks that the rewriters are straight-line code, and finds where each starts.
    fn rewriter_starts(&self) -> Result<HashSet<u32>> {
        let (mut starts, mut has_ended) = (HashSet::default(), true);
        for decoded in instructions(&self.parts.rewriters, self.constants.layout.clone()) {
            let (address, op) = decoded.map_err(|error| Error::from(error).within("rewriters"))?;
            starts.extend(has_ended.then_some(address));
            has_ended = op == Op::Finalize;
            let is_for_matcher = matches!(op, Op::ForEach { .. } | Op::GetUsers { .. });
            if !has_ended && (op.variant().terminator || is_for_matcher) {
                let error = Error::new("it cannot stand in a rewriter");
                return Err(error.in_instruction(Section::Rewriters, address, op.variant().name));
            }
        }
        ensure!(has_ended, "rewriters: the last one does not end with Finalize");
        Ok(starts)
    }

    fn rewriter(&mut self, start: u32, arguments: &[Sort]) -> Result<()> {
        self.state = State::default();
        let mut stores = [0, 0, 0].map(|first| (first..=u16::MAX).map(Store));
        for (slot, &sort) in (0..=u16::MAX).map(Mem).zip(arguments) {
            let store = sort.store_class().and_then(|class| stores[class].next());
            let effect =
                store.map_or(Effect::Write(slot, sort), |it| Effect::WriteRange(slot, sort, it));
            self.apply(effect).map_err(|error| {
                error.in_instruction(Section::Rewriters, start, "its arguments")
            })?;
        }
        let code = &self.parts.rewriters[start as usize * 2..];
        let decoded = instructions(code, self.constants.layout.clone()).flatten();
        for (offset, op) in decoded.take_while(|(_, op)| *op != Op::Finalize) {
            let address = start + offset;
            let checked = effects::of(&op).into_iter().try_for_each(|it| self.apply(it));
            checked.map_err(|error| {
                error.in_instruction(Section::Rewriters, address, op.variant().name)
            })?;
        }
        Ok(())
    }

    fn matcher(&mut self) -> Result<()> {
        self.state = State { cells: vec![Some(Sort::Operation)], loops: Vec::new() };
        let mut falls_in = true;
        for decoded in instructions(&self.parts.matcher, self.constants.layout.clone()) {
            let (address, op) = decoded.map_err(|error| Error::from(error).within("matcher"))?;
            let checked = self.arrive(address, falls_in).and_then(|is_reached| {
                falls_in = is_reached && !op.variant().terminator;
                if is_reached { self.matcher_step(address, &op) } else { Ok(()) }
            });
            checked.map_err(|error| {
                error.in_instruction(Section::Matcher, address, op.variant().name)
            })?;
        }
        ensure!(!falls_in, "matcher: control runs past its end");
        match self.ahead.first_key_value() {
            Some((target, _)) => {
                bail!("matcher: a jump goes to word {target}, where no instruction starts")
            }
            None => Ok(()),
        }
    }

    /// Merges the states of all paths to `address`. Returns whether it is reachable.
    fn arrive(&mut self, address: u32, falls_in: bool) -> Result<bool> {
        if falls_in && self.ahead.contains_key(&address) {
            self.flow_to(address)?;
        }
        let Some(state) = self.ahead.remove(&address) else { return Ok(falls_in) };
        self.state = state;
        Ok(true)
    }

    fn flow_to(&mut self, target: u32) -> Result<()> {
        self.work.spend(self.state.cells.len() + 4 * self.state.loops.len())?;
        let there = self.ahead.entry(target).or_insert_with(|| self.state.clone());
        ensure!(
            there.loops == self.state.loops,
            "word {target} is reached from inside and outside a loop"
        );
        there.cells.truncate(self.state.cells.len());
        for (cell, ours) in there.cells.iter_mut().zip(&self.state.cells) {
            *cell = cell.filter(|_| cell == ours);
        }
        Ok(())
    }

    fn matcher_step(&mut self, address: u32, op: &Op<'_>) -> Result<()> {
        ensure!(!effects::changes_ir(op), "it cannot stand in the matcher");
        let depth = self.state.loops.len();
        match *op {
            Op::Continue { level } => {
                ensure!(
                    usize::from(level) + 1 == depth,
                    "level {level} is not that of the innermost loop"
                );
            }
            Op::ForEach { store, element, kind, level, done } => {
                ensure!(usize::from(level) == depth, "its level is {level}, inside {depth} loops");
                ensure!(
                    level < self.parts.memory.loop_levels,
                    "the memory has no loop level {level}"
                );
                ensure!(
                    depth < MAX_LOOP_DEPTH,
                    "loops nest deeper than the limit of {MAX_LOOP_DEPTH}"
                );
                self.loop_head(address, store, kind.into())?;
                self.jump(address, done.number().unwrap_or_default())?;
                self.state.loops.push(address);
                return self.apply(Effect::Write(element, kind.into()));
            }
            Op::RecordMatch { pattern, args, .. } => {
                let Some(entry) = self.parts.patterns.get(usize::from(pattern)) else {
                    bail!("the table has no pattern {pattern}");
                };
                let sorts = args.iter().map(|arg| arg.kind.into()).collect();
                self.calls.insert((entry.rewriter_address, sorts));
            }
            _ => {}
        }
        effects::of(op).into_iter().try_for_each(|effect| self.apply(effect))?;
        effects::targets(op).into_iter().try_for_each(|target| self.jump(address, target))
    }

    fn jump(&mut self, address: u32, target: u32) -> Result<()> {
        self.work.spend(1)?;
        ensure!(target > address, "it jumps back to word {target}, and so might never end");
        self.flow_to(target)
    }

    fn loop_head(&mut self, address: u32, store: Store, element: Sort) -> Result<()> {
        for &cell in self.written_in.get(&address).into_iter().flatten() {
            self.state.cells.get_mut(cell).map(Option::take);
        }
        let Some(range) = element.range() else { bail!("there are no ranges of {element}") };
        let held = self.state.cells.get(self.store_cell(store, range)?);
        ensure!(
            held == Some(&Some(range)),
            "s{} does not hold a {range} on every path here",
            store.0
        );
        Ok(())
    }

    fn apply(&mut self, effect: Effect) -> Result<()> {
        self.work.spend(1)?;
        match effect {
            Effect::Read(at, wanted) => {
                let found = self.read(at)?;
                ensure!(found == wanted, "m{} holds a {found}, not a {wanted}", at.0);
            }
            Effect::ReadAny(at) => drop(self.read(at)?),
            Effect::Compare(left, right) => {
                let sort = self.read(left)?;
                ensure!(sort.element() == sort, "m{} holds a range", left.0);
                self.apply(Effect::Read(right, sort))?;
            }
            Effect::ReadPart(input, element) => {
                let sort = Sort::from(input.kind);
                ensure!(sort.element() == element, "a {sort} stands where {element} is wanted");
                self.apply(Effect::Read(input.at, sort))?;
            }
            Effect::Constant(at, role) => {
                if self.needs.constants.insert((at, role)) {
                    self.constants.in_role(at, role)?;
                }
            }
            Effect::Constraint(id) => {
                native(id.0, &self.parts.constraints, &mut self.needs.constraints)?
            }
            Effect::Rewrite(id) => native(id.0, &self.parts.rewrites, &mut self.needs.rewrites)?,
            Effect::Write(at, sort) => {
                ensure!(at.0 < self.parts.memory.values, "m{} is written, and is no slot", at.0);
                self.write(slot_cell(at), sort)?;
            }
            Effect::WriteRange(at, sort, store) => {
                self.write(self.store_cell(store, sort)?, sort)?;
                self.apply(Effect::Write(at, sort))?;
            }
            Effect::Refuse(reason) => bail!("{reason}"),
        }
        Ok(())
    }

    fn read(&mut self, at: Mem) -> Result<Sort> {
        let (role, sort) = match self.constants.get(at) {
            Some((Role::Attribute, _)) => (Role::Attribute, Sort::Attribute),
            Some((Role::Type, _)) => (Role::Type, Sort::Type),
            _ => {
                let sort = self.state.cells.get(slot_cell(at)).copied().flatten();
                let complaint = "does not hold an entity of one kind on every path here";
                return sort.ok_or_else(|| Error::new(format_args!("m{} {complaint}", at.0)));
            }
        };
        self.needs.constants.insert((at, role));
        Ok(sort)
    }

    fn write(&mut self, cell: usize, sort: Sort) -> Result<()> {
        let State { cells, loops } = &mut self.state;
        self.work.spend(cell.saturating_sub(cells.len()) + 16 * loops.len())?;
        cells.resize(cells.len().max(cell + 1), None);
        cells[cell] = Some(sort);
        for &head in &*loops {
            self.written_in.entry(head).or_default().insert(cell);
        }
        Ok(())
    }

    fn store_cell(&self, store: Store, range: Sort) -> Result<usize> {
        match range.store_class() {
            Some(class) if store.index() < self.parts.memory.stores()[class] => {
                Ok(store.index() * 4 + 1 + class)
            }
            _ => bail!("the memory has no store s{} for a {range}", store.0),
        }
    }
}

fn native(id: u16, names: &[String], used: &mut BTreeSet<u16>) -> Result<()> {
    ensure!(usize::from(id) < names.len(), "the table has no native function {id}");
    used.insert(id);
    Ok(())
}
