//! The blocks and instructions of one function.

use std::ops::Index;
use std::sync::Arc;

use crate::{Attachment, BlockId, Flags, InstructionId, MetadataId, Op, TypeId, Value};

/// One instruction. Its [`Body`] has its operands.
#[derive(Debug, Clone, Copy)]
pub struct Instruction {
    /// What it does.
    pub op: Op,
    /// What it promises.
    pub flags: Flags,
    /// The type of its result, which can be `void`.
    pub ty: TypeId,
    pub(crate) operand_count: u32,
}

/// What a body keeps for each instruction.
#[derive(Debug, Clone, Copy)]
struct Entry {
    /// An index into [`Body::shared`].
    shared: u32,
    first_operand: u32,
    next: Option<InstructionId>,
}

/// The place in the source that an instruction comes from.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// From 1, or 0 if it is not known.
    pub line: u32,
    /// From 1, or 0 if it is not known.
    pub column: u16,
    /// The function or block of the source.
    pub scope: Option<MetadataId>,
    /// The call that was inlined to bring it here.
    pub inlined_at: Option<MetadataId>,
    /// Whether the compiler made the code up.
    pub is_implicit: bool,
    /// The step of the source that it is part of, or 0.
    pub atom_group: u64,
    /// How well it stands for that step.
    pub atom_rank: u8,
}

/// A [`Location`] without its `atom_group`, which is seldom used and would add a half to its size.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct ShortLocation {
    line: u32,
    column: u16,
    pub(crate) scope: Option<MetadataId>,
    pub(crate) inlined_at: Option<MetadataId>,
    is_implicit: bool,
    atom_rank: u8,
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Block {
    pub(crate) first: Option<InstructionId>,
    pub(crate) last: Option<InstructionId>,
}

/// The code of a function. A [`Builder`](crate::Builder) makes and changes one.
///
/// ```
/// use opcodec_module::{BlockId, Module, Op, TypeId, Value};
///
/// let mut module = Module::new();
/// let ty = module.types.function(TypeId::I32, &[TypeId::I32]);
/// let identity = module.add_function("identity", ty);
/// module.build(identity)?.add(Op::Return, &[Value::Argument(0)])?;
///
/// let body = module[identity].body().unwrap();
/// let ret = body.block(BlockId::ENTRY).next().unwrap();
/// assert_eq!((body[ret].op, body.operands(ret)), (Op::Return, &[Value::Argument(0)][..]));
/// # Ok::<(), opcodec_module::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct Body {
    entries: Vec<Entry>,
    /// The instructions as they were read. Most recur, so many bodies use one table.
    pub(crate) shared: Arc<[Instruction]>,
    /// Empty until an instruction is made or changed. From then on, a copy of each one, by id.
    own: Vec<Instruction>,
    pub(crate) operands: Vec<Value>,
    pub(crate) blocks: Vec<Block>,
    /// In the order of the instructions' ids.
    pub(crate) attachments: Vec<(InstructionId, Attachment)>,
    pub(crate) notes: Option<Box<Notes>>,
}

/// What a body has only if it was compiled for people to read or debug.
#[derive(Debug, Clone, Default)]
pub(crate) struct Notes {
    /// Each value with its part of `text`, in the order of the values.
    pub(crate) names: Vec<(Value, u32, u32)>,
    pub(crate) text: Vec<u8>,
    pub(crate) locations: Vec<ShortLocation>,
    /// The atom group of each instruction, up to the last that has one.
    atom_groups: Vec<u64>,
    /// For each instruction, one more than the index of its location, or 0.
    pub(crate) located: Vec<u32>,
}

#[inline]
fn set_growing<T: Default>(table: &mut Vec<T>, index: usize, value: T) {
    while table.len() <= index {
        table.push(T::default());
    }
    table[index] = value;
}

impl Body {
    /// Its blocks, the entry first.
    pub fn blocks(&self) -> impl ExactSizeIterator<Item = BlockId> + use<> {
        (0..self.blocks.len()).map(BlockId::at)
    }

    /// The instructions of one block, in order.
    #[inline]
    pub fn block(&self, block: BlockId) -> impl Iterator<Item = InstructionId> {
        std::iter::successors(self.blocks[block.index()].first, |id| self.entries[id.index()].next)
    }

    /// The instructions of all blocks, in order.
    #[inline]
    pub fn instructions(&self) -> impl Iterator<Item = InstructionId> {
        self.blocks().flat_map(|block| self.block(block))
    }

    /// The last instruction of a block.
    pub fn last(&self, block: BlockId) -> Option<InstructionId> {
        self.blocks[block.index()].last
    }

    /// The blocks that control can go to from `block`.
    pub fn successors(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        let terminator = self.last(block).filter(|&last| self[last].op.is_terminator());
        terminator.into_iter().flat_map(|last| self.operands(last)).filter_map(|operand| {
            if let Value::Block(target) = operand { Some(*target) } else { None }
        })
    }

    /// An instruction's operands, in the order that its [`Op`] gives.
    #[inline]
    pub fn operands(&self, id: InstructionId) -> &[Value] {
        self.with_operands(id).1
    }

    /// An instruction and its operands, for the cost of looking up one of them.
    #[inline(always)]
    pub(crate) fn with_operands(&self, id: InstructionId) -> (&Instruction, &[Value]) {
        let Entry { shared, first_operand, .. } = self.entries[id.index()];
        let instruction = self.own.get(id.index()).unwrap_or_else(|| &self.shared[shared as usize]);
        let first = first_operand as usize;
        (instruction, &self.operands[first..first + instruction.operand_count as usize])
    }

    /// As [`operands`](Self::operands). [`Module::check`](crate::Module::check) judges a change.
    pub fn operands_mut(&mut self, id: InstructionId) -> &mut [Value] {
        let first = self.entries[id.index()].first_operand as usize;
        let count = self.operands(id).len();
        &mut self.operands[first..][..count]
    }

    /// Gives an instruction any number of other operands, as a `phi` needs once its loop is built.
    pub fn set_operands(&mut self, id: InstructionId, operands: &[Value]) {
        self.entries[id.index()].first_operand = self.operands.len() as u32;
        self[id].operand_count = operands.len() as u32;
        self.operands.extend_from_slice(operands);
    }

    /// The name of an argument, block or instruction.
    pub fn name(&self, value: Value) -> Option<&[u8]> {
        let notes = self.notes.as_ref()?;
        let (_, start, end) =
            notes.names[notes.names.binary_search_by_key(&value, |it| it.0).ok()?];
        Some(&notes.text[start as usize..end as usize])
    }

    /// Names an argument, block or instruction.
    pub fn set_name(&mut self, value: Value, name: &[u8]) {
        let Notes { names, text, .. } = &mut **self.notes.get_or_insert_default();
        let entry = (value, text.len() as u32, (text.len() + name.len()) as u32);
        text.extend_from_slice(name);
        match names.binary_search_by_key(&value, |it| it.0) {
            Ok(index) => names[index] = entry,
            Err(index) => names.insert(index, entry),
        }
    }

    /// Where an instruction comes from.
    #[inline]
    pub fn location(&self, id: InstructionId) -> Option<Location> {
        let notes = self.notes.as_ref()?;
        let index = notes.located.get(id.index())?.checked_sub(1)? as usize;
        let ShortLocation { line, column, scope, inlined_at, is_implicit, atom_rank } =
            notes.locations[index];
        let atom_group = notes.atom_groups.get(id.index()).copied().unwrap_or(0);
        Some(Location { line, column, scope, inlined_at, is_implicit, atom_group, atom_rank })
    }

    /// Says where an instruction comes from.
    #[inline]
    pub fn set_location(&mut self, id: InstructionId, location: Location) {
        let notes = &mut **self.notes.get_or_insert_default();
        let Location { line, column, scope, inlined_at, is_implicit, atom_group, atom_rank } =
            location;
        let short = ShortLocation { line, column, scope, inlined_at, is_implicit, atom_rank };
        if notes.locations.last() != Some(&short) {
            notes.locations.push(short);
        }
        set_growing(&mut notes.located, id.index(), notes.locations.len() as u32);
        if atom_group != 0 || id.index() < notes.atom_groups.len() {
            set_growing(&mut notes.atom_groups, id.index(), atom_group);
        }
    }

    /// The metadata that is attached to an instruction.
    pub fn attachments(&self, id: InstructionId) -> impl Iterator<Item = Attachment> {
        let from = &self.attachments[self.attachments.partition_point(|(at, _)| *at < id)..];
        from.iter().take_while(move |(at, _)| *at == id).map(|(_, attachment)| *attachment)
    }

    /// Attaches metadata to an instruction.
    pub fn attach(&mut self, id: InstructionId, attachment: Attachment) {
        let index = self.attachments.partition_point(|(at, _)| *at <= id);
        self.attachments.insert(index, (id, attachment));
    }

    /// Drops all locations, and tells how many instructions had one.
    pub(crate) fn remove_locations(&mut self) -> usize {
        let Some(notes) = &mut self.notes else { return 0 };
        notes.locations.clear();
        notes.located.drain(..).filter(|&location| location != 0).count()
    }

    /// How many instructions were ever made, in a block or not.
    pub(crate) fn instruction_count(&self) -> usize {
        self.entries.len()
    }

    #[inline]
    pub(crate) fn get(&self, id: InstructionId) -> Option<&Instruction> {
        let shared = || self.shared.get(self.entries.get(id.index())?.shared as usize);
        self.own.get(id.index()).or_else(shared)
    }

    fn unshare(&mut self) -> &mut Vec<Instruction> {
        let rest = self.entries[self.own.len()..].iter();
        self.own.extend(rest.map(|entry| self.shared[entry.shared as usize]));
        &mut self.own
    }

    /// The values of an operand that is an [`Op::ArgList`].
    #[inline]
    pub(crate) fn argument_list(&self, operand: Value) -> Option<&[Value]> {
        let Value::Instruction(id) = operand else { return None };
        matches!(self.get(id)?.op, Op::ArgList).then(|| self.operands(id))
    }

    #[inline]
    pub(crate) fn add_block(&mut self) -> BlockId {
        self.blocks.push(Block::default());
        BlockId::at(self.blocks.len() - 1)
    }

    /// Makes an instruction that is in no block yet.
    pub(crate) fn create(
        &mut self,
        op: Op,
        flags: Flags,
        ty: TypeId,
        operands: &[Value],
    ) -> InstructionId {
        let operand_count = operands.len() as u32;
        self.unshare().push(Instruction { op, flags, ty, operand_count });
        self.operands.extend_from_slice(operands);
        self.create_shared(0, operand_count)
    }

    /// As [`create`](Self::create), from an index into the shared table and the last operands.
    #[inline(always)]
    pub(crate) fn create_shared(&mut self, shared: u32, operand_count: u32) -> InstructionId {
        let id = InstructionId::at(self.entries.len());
        let first_operand = self.operands.len() as u32 - operand_count;
        self.entries.push(Entry { shared, first_operand, next: None });
        id
    }

    /// Makes `next` follow `id`. The caller keeps the block's `last` right.
    #[inline(always)]
    pub(crate) fn link(&mut self, id: InstructionId, next: InstructionId) {
        self.entries[id.index()].next = Some(next);
    }

    pub(crate) fn append(&mut self, block: BlockId, id: InstructionId) {
        self.insert(block, self.last(block), id);
    }

    /// Puts an instruction after another, or at the start of the block.
    #[inline]
    pub(crate) fn insert(
        &mut self,
        block: BlockId,
        after: Option<InstructionId>,
        id: InstructionId,
    ) {
        let block = &mut self.blocks[block.index()];
        let link = after.map_or(&mut block.first, |after| &mut self.entries[after.index()].next);
        let next = link.replace(id);
        self.entries[id.index()].next = next;
        if next.is_none() {
            block.last = Some(id);
        }
    }

    /// Empties a block, and gives what it held.
    pub(crate) fn take_block(&mut self, block: BlockId) -> Vec<InstructionId> {
        let taken = self.block(block).collect();
        self.blocks[block.index()] = Block::default();
        taken
    }

    /// Takes out the instructions that `goes` picks, which must have no uses, and counts them. A
    /// call's operand bundles go with it.
    pub(crate) fn remove_where(&mut self, goes: impl Fn(&Self, InstructionId) -> bool) -> usize {
        let mut count = 0;
        for block in self.blocks() {
            if !self.block(block).any(|id| goes(self, id)) {
                continue;
            }
            let mut kept: Vec<InstructionId> = Vec::new();
            for id in self.take_block(block) {
                if !goes(self, id) {
                    kept.push(id);
                    continue;
                }
                count += 1;
                if matches!(self[id].op, Op::Call(_)) {
                    while kept.pop_if(|last| matches!(self[*last].op, Op::Bundle(_))).is_some() {}
                }
            }
            kept.into_iter().for_each(|id| self.append(block, id));
        }
        count
    }

    /// Moves the code into a body with no spare capacity, and keeps the buffers for the next.
    pub(crate) fn take_compact(&mut self) -> Self {
        let notes = self.notes.take_if(|notes| notes.names.is_empty() && notes.located.is_empty());
        let compact = self.clone();
        self.notes = self.notes.take().or(notes);
        self.clear();
        compact
    }

    pub(crate) fn clear(&mut self) {
        self.entries.clear();
        self.operands.clear();
        self.blocks.clear();
        self.attachments.clear();
        if let Some(notes) = &mut self.notes {
            notes.names.clear();
            notes.text.clear();
            notes.locations.clear();
            notes.located.clear();
            notes.atom_groups.clear();
        }
    }
}

impl Index<InstructionId> for Body {
    type Output = Instruction;

    #[inline]
    fn index(&self, id: InstructionId) -> &Instruction {
        self.get(id).expect("the instruction is of this body")
    }
}

impl std::ops::IndexMut<InstructionId> for Body {
    #[inline]
    fn index_mut(&mut self, id: InstructionId) -> &mut Instruction {
        &mut self.unshare()[id.index()]
    }
}
