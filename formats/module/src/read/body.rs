//! A function's block: its values, forward references, names and attachments.

use opcodec_bitcode::BlockKind::{Attachments, Constants, Metadata, UseLists, ValueNames};
use opcodec_bitcode::bitstream::Entry;
use opcodec_bitcode::records::{
    self, AttachmentRecord, Record, TypedValue, UseListRecord, ValueId, ValueNameRecord,
};
use opcodec_bitcode::{BlockKind, Item, Reader};

use super::metadata::Defined;
use super::sharing::Sharing;
use super::{Resolver, each_record, misplaced_block, no_such, pick, place_of, unknown_record};
use crate::body::Block;
use crate::error::{Place, Result, ensure, invalid};
use crate::{
    Attachment, BlockId, Body, DebugKind, Flags, GlobalId, Instruction, InstructionId, Location,
    Op, TypeId, Value,
};

/// An operand with its type.
pub(super) type Operand = (Value, TypeId);

/// Stands for an operand that is defined later, until the end of the body.
const FORWARD: Value = Value::Argument(u32::MAX);

/// The body that is being read. Its memory serves each function in turn.
#[derive(Debug, Default)]
pub(super) struct Code {
    pub(super) function: Option<GlobalId>,
    pub(super) body: Body,
    pub(super) sharing: Sharing,
    pub(super) returns: Option<TypeId>,
    /// As the function declares it. Blocks are made as they begin.
    pub(super) block_count: u32,
    /// The last instruction of the last block, unless that is its terminator.
    open_end: Option<InstructionId>,
    /// The types of the operands that were pushed for the next instruction.
    pub(super) operand_types: Vec<TypeId>,
    forward: Vec<Forward>,
    /// How many of the forward references have their `place`.
    placed: usize,
    /// The instructions as attachments count them: without bundles and debug records.
    pub(super) counted: Vec<InstructionId>,
    /// What comes before the last instruction and its bundles, in their block.
    before_last: Option<InstructionId>,
    has_open_bundle: bool,
    pub(super) location: Option<Location>,
    pub(super) personality: Option<Value>,
    attachments: Vec<Attachment>,
}

/// What is to be read after an item of a function's block.
enum Next {
    Item,
    End,
    Block(BlockKind),
    Annotations,
}

/// An operand whose value comes later.
#[derive(Debug)]
struct Forward {
    /// The operand is the first [`FORWARD`] from this index on.
    from: usize,
    value: ValueId,
    ty: TypeId,
    place: Place,
}

impl Code {
    #[inline]
    pub(super) fn begin(&mut self) {
        self.operand_types.clear();
    }

    #[inline(always)]
    pub(super) fn push(&mut self, (value, ty): Operand) -> TypeId {
        self.body.operands.push(value);
        self.operand_types.push(ty);
        ty
    }

    /// The operands that were pushed since [`begin`](Self::begin).
    #[inline(always)]
    pub(super) fn pushed(&self) -> &[Value] {
        &self.body.operands[self.body.operands.len() - self.operand_types.len()..]
    }

    #[inline(always)]
    pub(super) fn block(&self, block: records::BlockId) -> Result<Operand> {
        if block.0 >= self.block_count {
            return Err(no_such("block", block.0));
        }
        Ok((BlockId::at(block.0 as usize).into(), TypeId::LABEL))
    }

    #[inline]
    pub(super) fn push_block(&mut self, block: records::BlockId) -> Result {
        self.block(block).map(|block| _ = self.push(block))
    }

    #[cold]
    fn forward(&mut self, value: ValueId, ty: TypeId) {
        let place = Place { record: "", bit: 0 };
        self.forward.push(Forward { from: self.body.operands.len(), value, ty, place });
    }

    /// Makes an instruction of the pushed operands, which is in no block yet.
    #[inline(always)]
    pub(super) fn create_unchecked(&mut self, op: Op, ty: TypeId) -> InstructionId {
        let operand_count = self.operand_types.len() as u32;
        let shared = self.sharing.add(Instruction { op, flags: Flags::NONE, ty, operand_count });
        self.body.create_shared(shared, operand_count)
    }

    /// Adds a debug record, which stands before the instruction that it follows in the file.
    pub(super) fn add_debug_record(&mut self, kind: DebugKind) -> Result {
        let block = self.body.blocks.len().checked_sub(1).map(BlockId::at);
        let block = block.ok_or_else(|| invalid!("no instruction comes before it"))?;
        let id = self.create_unchecked(Op::Debug(kind), TypeId::VOID);
        self.body.insert(block, self.before_last.replace(id), id);
        Ok(())
    }

    #[inline(never)]
    fn open_block(&mut self, first: InstructionId) -> Result {
        let declared = self.block_count;
        ensure!(
            self.body.blocks().len() < declared as usize,
            "the function has more blocks than the {declared} that it declares"
        );
        self.body.blocks.push(Block { first: Some(first), last: None });
        Ok(())
    }

    /// Adds a checked instruction, which has the last operands of the body.
    #[inline(always)]
    fn append(&mut self, instruction: Instruction) -> Result<InstructionId> {
        let Instruction { op, operand_count, .. } = instruction;
        let id = self.body.create_shared(self.sharing.add(instruction), operand_count);
        let before = self.open_end.replace(id);
        match before {
            Some(before) => self.body.link(before, id),
            None => self.open_block(id)?,
        }
        if self.has_open_bundle {
            ensure!(
                matches!(op, Op::Bundle(_) | Op::Call(_)),
                "it follows an operand bundle, and is no call"
            );
        } else {
            self.before_last = before;
        }
        self.has_open_bundle = matches!(op, Op::Bundle(_));
        if op.is_terminator()
            && let Some(block) = self.body.blocks.last_mut()
        {
            block.last = self.open_end.take();
        }
        Ok(id)
    }

    /// Tells the newest forward references which record they are in.
    #[inline]
    pub(super) fn note_place(&mut self, item: &Item<'_>) {
        if self.placed < self.forward.len() {
            let place = place_of(item);
            self.forward[self.placed..].iter_mut().for_each(|forward| forward.place = place);
            self.placed = self.forward.len();
        }
    }

    #[inline]
    pub(super) fn last(&self) -> Result<InstructionId> {
        self.counted.last().copied().ok_or_else(|| invalid!("no instruction comes before it"))
    }
}

impl Resolver<'_> {
    /// An operand, which must be of the type `ty` if it comes later. An instruction must look its
    /// operands up in their order.
    #[inline(always)]
    pub(super) fn operand(&mut self, id: ValueId, ty: TypeId) -> Operand {
        self.values.get(id.0 as usize).copied().unwrap_or_else(|| {
            self.code.forward(id, ty);
            (FORWARD, ty)
        })
    }

    /// As [`operand`](Self::operand), for one whose record has the type that is needed.
    #[inline(always)]
    pub(super) fn typed(&mut self, operand: TypedValue) -> Result<Operand> {
        if let Some(&known) = self.values.get(operand.id.0 as usize) {
            return Ok(known);
        }
        let ty = operand.ty.map_or(Ok(TypeId::I32), |ty| self.ty(ty))?;
        self.code.forward(operand.id, ty);
        Ok((FORWARD, ty))
    }

    #[inline(always)]
    pub(super) fn push(&mut self, id: ValueId, ty: TypeId) -> TypeId {
        let operand = self.operand(id, ty);
        self.code.push(operand)
    }

    #[inline]
    pub(super) fn push_typed(&mut self, operand: TypedValue) -> Result<TypeId> {
        self.typed(operand).map(|operand| self.code.push(operand))
    }

    #[inline]
    pub(super) fn push_metadata(&mut self, id: records::MetadataId) -> Result {
        match *pick(&self.metadata, id.0, "metadata")? {
            Defined::Shared(shared) => self.code.push((Value::Metadata(shared), TypeId::METADATA)),
            Defined::Local(list, ty @ TypeId::METADATA) => {
                self.code.push((Value::Instruction(InstructionId::at(list.0 as usize)), ty))
            }
            Defined::Local(value, ty) => self.push(value, ty),
        };
        Ok(())
    }

    /// Checks the pushed operands, and gives the instruction that takes them.
    #[inline(always)]
    fn check_pushed(&mut self, op: Op, flags: Flags) -> Result<Instruction> {
        let (code, returns) = (&self.code, self.code.returns.unwrap_or(TypeId::VOID));
        let ty = self.module.infer(op, code.pushed(), &code.operand_types, returns)?;
        Ok(Instruction { op, flags, ty, operand_count: code.operand_types.len() as u32 })
    }

    /// Adds an instruction with the pushed operands, which the file does not number.
    pub(super) fn append(&mut self, op: Op) -> Result<Operand> {
        let instruction = self.check_pushed(op, Flags::NONE)?;
        let id = self.code.append(instruction)?;
        self.code.begin();
        Ok((Value::Instruction(id), instruction.ty))
    }

    /// Adds the instruction that a record stands for, with the pushed operands.
    #[inline(always)]
    pub(super) fn define_pushed(&mut self, op: Op, flags: Flags) -> Result {
        let instruction = self.check_pushed(op, flags)?;
        self.number(instruction)
    }

    /// Adds the instruction that a record stands for. Once inlined, it is only the code for `op`.
    #[inline(always)]
    pub(super) fn define<const N: usize>(
        &mut self,
        op: Op,
        flags: Flags,
        operands: [Operand; N],
    ) -> Result {
        let (values, types) = (operands.map(|it| it.0), operands.map(|it| it.1));
        let ty =
            self.module.infer(op, &values, &types, self.code.returns.unwrap_or(TypeId::VOID))?;
        self.code.body.operands.extend_from_slice(&values);
        self.number(Instruction { op, flags, ty, operand_count: N as u32 })
    }

    #[inline(always)]
    fn number(&mut self, instruction: Instruction) -> Result {
        let id = self.code.append(instruction)?;
        self.code.counted.push(id);
        if instruction.ty != TypeId::VOID {
            self.values.push((Value::Instruction(id), instruction.ty));
        }
        Ok(())
    }

    /// Reads the body that `reader` is about to enter.
    pub(super) fn body(&mut self, function: GlobalId, reader: &mut Reader<'_>) -> Result {
        let (values, metadata) = (self.values.len(), self.metadata.len());
        let outcome = self.begin_body(function).and_then(|()| self.body_records(reader));
        self.values.truncate(values);
        self.metadata.truncate(metadata);
        outcome?;
        let (code, global) = (&mut self.code, &mut self.module[function]);
        global.attachments.append(&mut code.attachments);
        if let Some(function) = global.function_mut() {
            function.body = Some(code.body.take_compact());
            function.personality = code.personality;
        }
        Ok(())
    }

    fn begin_body(&mut self, function: GlobalId) -> Result {
        let (code, global) = (&mut self.code, &self.module[function]);
        code.body.clear();
        code.forward.clear();
        code.counted.clear();
        code.attachments.clear();
        (code.block_count, code.placed, code.has_open_bundle) = (0, 0, false);
        (code.open_end, code.before_last, code.location) = (None, None, None);
        code.function = Some(function);
        code.personality = global.function().and_then(|it| it.personality);
        let signature = self.module.types.signature(global.value_type);
        code.returns = signature.map(|it| it.returns);
        let parameters = signature.map_or(&[][..], |it| it.parameters);
        let arguments = (0..parameters.len() as u32).map(Value::Argument);
        self.values.extend(arguments.zip(parameters.iter().copied()));
        self.spend(parameters.len())
    }

    fn body_records(&mut self, reader: &mut Reader<'_>) -> Result {
        reader.next()?;
        while let Some(next) = reader.with_next(
            #[inline(always)]
            |item| self.body_item(item),
        )? {
            match next? {
                Next::Item => {}
                Next::End => break,
                Next::Block(UseLists) => self.use_lists(reader)?,
                Next::Block(kind) => self.module_block(kind, reader)?,
                Next::Annotations => each_record(reader, |record, _| self.annotation(record))?,
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn body_item(&mut self, item: &Item<'_>) -> Result<Next> {
        if let Some(Record::Function(record)) = &item.record {
            self.instruction(record).map_err(|error| error.at(place_of(item)))?;
            self.code.note_place(item);
            return Ok(Next::Item);
        }
        Ok(match (item.entry, item.context.block()) {
            (Entry::Define(_), _) => Next::Item,
            (Entry::Record(_), _) => return Err(unknown_record().at(place_of(item))),
            (Entry::End(_), _) => {
                self.finish_body().map_err(|error| error.at(place_of(item)))?;
                Next::End
            }
            (_, Some(kind @ (Constants | Metadata | UseLists))) => Next::Block(kind),
            (_, Some(ValueNames | Attachments)) => Next::Annotations,
            _ => return Err(misplaced_block(item)),
        })
    }

    /// Keeps the orders of blocks, which LLVM's assembly shows. Like LLVM, it passes over an order
    /// that does not fit.
    fn use_lists(&mut self, reader: &mut Reader<'_>) -> Result {
        self.module.dropped.note("use-list order");
        each_record(reader, |record, _| {
            if let Record::UseList(UseListRecord::Block { order, block }) = *record
                && let Ok(block) = self.code.block(block)
            {
                self.code.begin();
                self.code.push(block);
                self.push_indices(order.iter().map(|place| place as u32));
                self.code.create_unchecked(Op::UseOrder, TypeId::VOID);
            }
            Ok(())
        })
    }

    fn annotation(&mut self, record: &Record<'_>) -> Result {
        let (value, name) = match *record {
            Record::ValueName(ValueNameRecord::Value { value, name }) => {
                (self.defined(value)?.0, name)
            }
            Record::ValueName(ValueNameRecord::Block { block, name }) => {
                (self.code.block(block)?.0, name)
            }
            Record::Attachment(AttachmentRecord::Attach { instruction, attachments }) => {
                let owner = instruction
                    .map(|it| pick(&self.code.counted, it, "instruction").copied())
                    .transpose()?;
                for stored in attachments {
                    if let Some(&Defined::Local(_, ty)) = self.metadata.get(stored.node.0 as usize)
                        && ty != TypeId::METADATA
                    {
                        self.module.dropped.note("attachment of a local value");
                        continue;
                    }
                    let mut attachment = self.attachment(stored)?;
                    if self.has_old_loop_hints {
                        attachment = self.rename_loop_hints(attachment)?;
                    }
                    match owner {
                        Some(owner) => self.code.body.attachments.push((owner, attachment)),
                        None => self.code.attachments.push(attachment),
                    }
                }
                return Ok(());
            }
            _ => return Err(unknown_record()),
        };
        ensure!(!value.is_constant(), "a function cannot name a constant or a global");
        let notes = self.code.body.notes.get_or_insert_default();
        let start = notes.text.len() as u32;
        notes.text.extend(name.bytes());
        notes.names.push((value, start, notes.text.len() as u32));
        Ok(())
    }

    fn finish_body(&mut self) -> Result {
        let code = &mut self.code;
        let (found, declared) = (code.body.blocks().len(), code.block_count);
        ensure!(code.open_end.is_none(), "the last block has no terminator");
        ensure!(
            found == declared as usize,
            "the function has {found} blocks, and declares {declared}"
        );
        ensure!(found > 0, "the function has no blocks");
        for &Forward { from, value, ty, place } in &code.forward {
            let Some(&(defined, found)) = self.values.get(value.0 as usize) else {
                return Err(invalid!("the value {} is never defined", value.0).at(place));
            };
            self.module.expect(found, ty).map_err(|error| error.at(place))?;
            let operand = code.body.operands[from..].iter_mut().find(|it| **it == FORWARD);
            operand.into_iter().for_each(|operand| *operand = defined);
        }
        code.body.attachments.sort_by_key(|(owner, _)| *owner);
        if let Some(notes) = &mut code.body.notes {
            notes.names.sort_unstable();
            notes.names.dedup_by_key(|(value, ..)| *value);
        }
        Ok(())
    }
}
