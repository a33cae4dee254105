//! Finding the references that an edit through the writer has left pointing at something else.
//!
//! In the original and in the edited stream, each reference is resolved to the record that defines
//! its target. It is stale if it has kept its number, and the one record does not come from the other.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::{Counter, Needs, Run, Space, can_refer, references};
use crate::bitstream::Entry;
use crate::error::{invalid, invalid_value};
use crate::records::{ConstantRecord, FunctionRecord, Record};
use crate::{BlockKind, Error, Item, Reader};

/// Where in the original each written entry comes from.
#[derive(Debug, Clone, Default)]
pub(crate) struct Origins {
    /// From each of these bits on, the distance to the original's entries, or `None` for new ones.
    changes: Vec<(u64, Option<u64>)>,
    distance: Option<u64>,
}

impl Origins {
    #[inline]
    pub(crate) fn note(&mut self, bit: u64, original_bit: Option<u64>) {
        let distance = original_bit.map(|original| original.wrapping_sub(bit));
        if distance != self.distance {
            self.distance = distance;
            self.changes.push((bit, distance));
        }
    }

    fn of(&self, bit: u64) -> Option<u64> {
        let index = self.changes.partition_point(|change| change.0 <= bit).checked_sub(1)?;
        self.changes[index].1.map(|distance| bit.wrapping_add(distance))
    }
}

/// A record, or the start of a block.
struct Row {
    bit: u64,
    /// The first number that it defines as an id, as an instruction or table entry, and as a block.
    numbers: [Option<u32>; 3],
    references: Range<usize>,
    is_opaque: bool,
}

/// A row, and which of the numbers that it defines.
type Target = (usize, u32);

struct Reference {
    space: Space,
    id: u32,
    /// Whether only the record's place says so, as for the function that a body belongs to.
    is_implied: bool,
    target: Option<Target>,
}

/// The runs of one space in their order, each with its row.
type Definitions = Vec<(Run, usize)>;

#[derive(Default)]
struct Survey {
    rows: Vec<Row>,
    references: Vec<Reference>,
    fault: Option<Error>,
    counter: Counter,
    /// Its places are bits.
    needs: Needs<u64>,
    /// The row of the open function's last source location.
    location: Option<usize>,
    block: Option<BlockKind>,
    definitions: [Definitions; Space::COUNT],
    /// The open function, its first row, and how many of `unresolved` are the module's.
    body: (Option<u32>, usize, usize),
    unresolved: Vec<usize>,
    /// The references of `blockaddress`, each with its function, and the blocks of each function.
    addresses: Vec<(usize, u32)>,
    blocks: HashMap<u32, Definitions>,
}

fn find(definitions: &Definitions, id: u32) -> Option<Target> {
    let index = definitions.partition_point(|(run, _)| run.first <= id).checked_sub(1)?;
    let (run, row) = definitions[index];
    (id - run.first < run.count).then_some((row, id - run.first))
}

impl Survey {
    fn of(stream: &[u8]) -> Result<Self, Error> {
        let (mut reader, mut survey) = (Reader::of_stream(stream)?, Self::default());
        while reader.with_next(|item| survey.item(item))?.is_some() {}
        Ok(survey)
    }

    fn item(&mut self, item: &Item<'_>) {
        let (cx, first) = (item.context, self.references.len());
        let (runs, is_opaque) = match (&item.entry, &item.record) {
            (_, Some(record)) => self.record(record, item),
            (Entry::Enter(_), _) => {
                if cx.block() == Some(BlockKind::Function) {
                    let function = cx.function().map(|function| function.0);
                    self.body = (function, self.rows.len(), self.unresolved.len());
                    self.location = None;
                    function.into_iter().for_each(|id| self.imply(Space::Value, id));
                }
                ([self.counter.enter(cx), None, None], false)
            }
            (Entry::End(_), _) => {
                self.counter.leave(self.block, cx);
                self.needs.leave(self.block);
                self.leave();
                ([None; 3], false)
            }
            _ => return,
        };
        self.block = cx.block();
        if let Some(cause) = self.counter.fault.take() {
            self.fault.get_or_insert_with(|| item.entry.error(cause).named_by(cx));
        }
        for run in runs.into_iter().flatten() {
            let definitions = &mut self.definitions[run.space as usize];
            definitions.truncate(definitions.partition_point(|it| it.0.first < run.first));
            definitions.push((run, self.rows.len()));
        }
        let (bit, numbers) = (item.entry.bits().start, runs.map(|run| Some(run?.first)));
        self.rows.push(Row { bit, numbers, references: first..self.references.len(), is_opaque });
    }

    fn record(&mut self, record: &Record<'_>, item: &Item<'_>) -> ([Option<Run>; 3], bool) {
        use FunctionRecord::{DebugLocation, DebugLocationAgain, OperandBundle};
        references(record, item.context, &self.counter, |space, id| {
            match (record, space) {
                (Record::Constant(ConstantRecord::BlockAddress { function, .. }), Space::Block) => {
                    self.addresses.push((self.references.len(), function.value.0));
                }
                _ => self.unresolved.push(self.references.len()),
            }
            self.references.push(Reference { space, id, is_implied: false, target: None });
        });
        let next = self.counter.next(Space::Instruction);
        match record {
            Record::Function(OperandBundle { .. }) => self.imply(Space::Instruction, next),
            Record::Function(DebugLocation { .. }) => self.location = Some(self.rows.len()),
            Record::Function(DebugLocationAgain { .. }) => {
                let (space, target) = (Space::Location, self.location.map(|row| (row, 0)));
                self.references.push(Reference { space, id: 0, is_implied: true, target });
            }
            _ => {}
        }
        let defined = self.counter.record(record, item.context);
        defined.describes.into_iter().for_each(|id| self.imply(Space::Instruction, id));
        self.needs.record(record, item.context, &self.counter, &item.entry.bits().start);
        let may_hide_ids = defined.is_opaque || !item.tail.is_empty() && can_refer(record);
        ([defined.id, defined.number, defined.closes], may_hide_ids)
    }

    fn imply(&mut self, space: Space, id: u32) {
        self.unresolved.push(self.references.len());
        self.references.push(Reference { space, id, is_implied: true, target: None });
    }

    /// References can point forward, so they are resolved when their function or module ends.
    fn leave(&mut self) {
        let (function, first_row, first_unresolved) = match self.block {
            Some(BlockKind::Function) => self.body,
            Some(BlockKind::Module) => (None, 0, 0),
            _ => return,
        };
        for index in self.unresolved.drain(first_unresolved..) {
            let reference = &mut self.references[index];
            reference.target = find(&self.definitions[reference.space as usize], reference.id);
        }
        let blocks = std::mem::take(&mut self.definitions[Space::Block as usize]);
        self.blocks.extend(function.zip(Some(blocks)));
        for definitions in &mut self.definitions {
            definitions.truncate(definitions.partition_point(|&(_, row)| row < first_row));
        }
        if self.block == Some(BlockKind::Module) {
            let blocks = std::mem::take(&mut self.blocks);
            for (index, function) in self.addresses.drain(..) {
                let reference = &mut self.references[index];
                reference.target = blocks.get(&function).and_then(|it| find(it, reference.id));
            }
        }
    }
}

struct Edit {
    old: Survey,
    new: Survey,
    /// For each new row, the old one that it comes from.
    origins: Vec<Option<usize>>,
    /// For each old row, whether a new one comes from it.
    is_kept: Vec<bool>,
}

impl Edit {
    /// The target that a reference of the edited stream has, as a row of the original.
    fn old_target(&self, reference: &Reference) -> Option<Target> {
        let (row, offset) = reference.target?;
        Some((self.origins[row]?, offset))
    }

    fn is_stale(&self, old: &Reference, new: &Reference) -> bool {
        let Some(target) = old.target else { return false };
        let is_changed = old.space != new.space || old.id != new.id && !new.is_implied;
        // A new record can take the place of a dropped one.
        let is_substitute =
            !self.is_kept[target.0] && new.target.is_some_and(|it| self.origins[it.0].is_none());
        !is_changed && !is_substitute && self.old_target(new) != Some(target)
    }

    fn first_stale(&self, old: &Row, new: &Row) -> Option<&Reference> {
        let old = &self.old.references[old.references.clone()];
        let new = &self.new.references[new.references.clone()];
        if old.len() == new.len() {
            return old.iter().zip(new).find(|(old, new)| self.is_stale(old, new)).map(|it| it.1);
        }
        // Operands were added or taken out, so the others are matched by their numbers.
        let key = |it: &Reference| (it.space, (!it.is_implied).then_some(it.id));
        let by_number: HashMap<_, _> = old.iter().map(|it| (key(it), it)).collect();
        let targets: HashSet<_> = old.iter().filter_map(|it| it.target).collect();
        new.iter().find(|new| {
            let is_renumbered = self.old_target(new).is_some_and(|it| targets.contains(&it));
            !is_renumbered && by_number.get(&key(new)).is_some_and(|old| self.is_stale(old, new))
        })
    }

    /// The first row that the edit has broken, and how.
    fn first_fault(&self) -> Option<(u64, opcodec::Error)> {
        let rows = self.new.rows.iter().zip(&self.origins);
        let mut pairs = rows.filter_map(|(new, origin)| Some((&self.old.rows[(*origin)?], new)));
        let has_moved = pairs.clone().any(|(old, new)| old.numbers != new.numbers);
        pairs.find_map(|(old, new)| {
            let cause = match self.first_stale(old, new) {
                Some(reference) if reference.space == Space::Location => invalid(
                    "the edit has parted this from the location that it repeats; replace it with \
                     a `DebugLocation`",
                ),
                Some(reference) if reference.is_implied => invalid(
                    "the edit has parted this from the function or instruction that it is for",
                ),
                Some(reference) => moved(reference.space, reference.id),
                None if has_moved && new.is_opaque => invalid(
                    "the edit moves ids, and it is not known which of them this record holds",
                ),
                None => return None,
            };
            Some((new.bit, cause))
        })
    }

    /// The first record that lacks something which the original did not lack.
    fn first_need(&self) -> Option<(u64, opcodec::Error)> {
        let old: HashSet<_> = self.old.needs.faults.iter().map(|it| it.1.to_string()).collect();
        self.new.needs.faults.iter().find(|it| !old.contains(&it.1.to_string())).cloned()
    }
}

fn moved(space: Space, id: u32) -> opcodec::Error {
    macro_rules! reason {
        ($($space:ident $noun:literal)*) => {
            match space {
                $(Space::$space => concat!(
                    "was the number of ", $noun, " that the edit has moved or dropped; ",
                    "replace or drop this record too, or edit the listing, which renumbers"
                ),)*
            }
        };
    }
    let reason = reason! {
        Value "a value" Type "a type" Metadata "metadata" Block "a block"
        Instruction "an instruction" AttributeList "an attribute list" Section "a section"
        Collector "a collector" Comdat "a comdat" BundleTag "a bundle tag" SyncScope "a scope"
        Location "a location"
    };
    invalid_value(id.into(), reason)
}

/// Fails at the first record of `edited` that no longer refers to what it did in `original`.
pub(crate) fn refuse_stale(original: &[u8], edited: &[u8], origins: &Origins) -> Result<(), Error> {
    let (old, new) = (Survey::of(original)?, Survey::of(edited)?);
    let origin = |row: &Row| old.rows.binary_search_by_key(&origins.of(row.bit)?, |it| it.bit).ok();
    let origins: Vec<_> = new.rows.iter().map(origin).collect();
    let mut is_kept = vec![false; old.rows.len()];
    origins.iter().flatten().for_each(|&row| is_kept[row] = true);
    let edit = Edit { old, new, origins, is_kept };
    if let Some((bit, cause)) = edit.first_fault().or_else(|| edit.first_need()) {
        let mut reader = Reader::of_stream(edited)?;
        while let Some(item) = reader.next()? {
            if item.entry.bits().start == bit {
                return Err(item.entry.error(cause).named_by(item.context));
            }
        }
    }
    edit.new.fault.filter(|_| edit.old.fault.is_none()).map_or(Ok(()), Err)
}
