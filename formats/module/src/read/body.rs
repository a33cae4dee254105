//! A function's block: its values, forward references, names and attachments.

use opcodec_bitcode::bitstream::Entry;
use opcodec_bitcode::records::{
    self, AttachmentRecord, Record, TypedValue, ValueId, ValueNameRecord,
};
use opcodec_bitcode::{BlockKind, Item, Reader};

use super::metadata::Defined;
use super::{Resolver, each_record, misplaced_block, no_such, pick, place_of, unknown_record};
use crate::error::{Place, Result, ensure, invalid};
use crate::{
    Attachment, BlockId, Body, Flags, GlobalId, InstructionId, Location, Op, TypeId, Value,
};

/// The body that is being read. Its memory serves each function in turn.
#[derive(Debug, Default)]
pub(super) struct Code {
    pub(super) function: Option<GlobalId>,
    pub(super) body: Body,
    pub(super) returns: Option<TypeId>,
    /// As the function declares it. Blocks are made as they begin.
    pub(super) block_count: u32,
    /// The block that has begun and has no terminator yet.
    open_block: Option<BlockId>,
    /// Where the operands of the next instruction start, and their types.
    pub(super) first_operand: usize,
    pub(super) operand_types: Vec<TypeId>,
    forward: Vec<Forward>,
    /// How many of those know their record.
    placed: usize,
    /// The instructions as attachments count them: without bundles and debug records.
    pub(super) counted: Vec<InstructionId>,
    /// The block of the last instruction, and what comes before it and its bundles.
    pub(super) before_last: Option<(BlockId, Option<InstructionId>)>,
    pub(super) has_open_bundle: bool,
    pub(super) location: Option<Location>,
    pub(super) personality: Option<Value>,
    attachments: Vec<Attachment>,
}

/// What is to be read after an item of a function's block.
enum Next {
    Item,
    End,
    Constants,
    Metadata,
    UseLists,
    Annotations,
}

/// An operand whose value comes later.
#[derive(Debug)]
struct Forward {
    operand: usize,
    value: ValueId,
    ty: TypeId,
    place: Place,
}

impl Code {
    #[inline]
    pub(super) fn begin(&mut self) {
        self.first_operand = self.body.operands.len();
        self.operand_types.clear();
    }

    #[inline(always)]
    pub(super) fn push(&mut self, value: Value, ty: TypeId) -> TypeId {
        self.body.operands.push(value);
        self.operand_types.push(ty);
        ty
    }

    #[inline]
    pub(super) fn push_block(&mut self, block: records::BlockId) -> Result {
        if block.0 >= self.block_count {
            return Err(no_such("block", block.0));
        }
        self.push(BlockId::at(block.0 as usize).into(), TypeId::LABEL);
        Ok(())
    }

    fn push_forward(&mut self, value: ValueId, ty: TypeId) -> TypeId {
        let place = Place { record: "", bit: 0 };
        self.forward.push(Forward { operand: self.body.operands.len(), value, ty, place });
        self.push(Value::Instruction(InstructionId::at(0)), ty)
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
    /// Adds an operand, which must be of the type `ty` if it comes later, and gives its type.
    #[inline(always)]
    pub(super) fn push(&mut self, id: ValueId, ty: TypeId) -> TypeId {
        match self.values.get(id.0 as usize) {
            Some(&(value, ty)) => self.code.push(value, ty),
            None => self.code.push_forward(id, ty),
        }
    }

    #[inline(always)]
    pub(super) fn push_typed(&mut self, operand: TypedValue) -> Result<TypeId> {
        match self.values.get(operand.id.0 as usize) {
            Some(&(value, ty)) => Ok(self.code.push(value, ty)),
            None => {
                let ty = operand.ty.map_or(Ok(TypeId::I32), |ty| self.ty(ty))?;
                Ok(self.code.push_forward(operand.id, ty))
            }
        }
    }

    #[inline]
    pub(super) fn push_metadata(&mut self, id: records::MetadataId) -> Result {
        match *pick(&self.metadata, id.0, "metadata")? {
            Defined::Shared(shared) => self.code.push(Value::Metadata(shared), TypeId::METADATA),
            Defined::List(list) => self.code.push(Value::Instruction(list), TypeId::METADATA),
            Defined::Local(value, ty) => self.push(value, ty),
        };
        Ok(())
    }

    /// Checks the operands so far, and makes an instruction of them that has no value id.
    #[inline(always)]
    pub(super) fn append(&mut self, op: Op, flags: Flags) -> Result<(Value, TypeId)> {
        let code = &mut self.code;
        let operands = &code.body.operands[code.first_operand..];
        let ty = self.module.infer(
            op,
            operands,
            &code.operand_types,
            code.returns.unwrap_or(TypeId::VOID),
        )?;
        let block = match code.open_block {
            Some(block) => block,
            None => {
                let declared = code.block_count;
                ensure!(
                    code.body.blocks().len() < declared as usize,
                    "the function has more blocks than the {declared} that it declares"
                );
                *code.open_block.insert(code.body.add_block())
            }
        };
        if code.has_open_bundle {
            ensure!(
                matches!(op, Op::Bundle(_) | Op::Call(_)),
                "it follows an operand bundle, and is no call"
            );
        } else {
            code.before_last = Some((block, code.body.last(block)));
        }
        code.has_open_bundle = matches!(op, Op::Bundle(_));
        let id = code.body.create(op, flags, ty, code.first_operand);
        code.body.append(block, id);
        if op.is_terminator() {
            code.open_block = None;
        }
        Ok((Value::Instruction(id), ty))
    }

    /// As [`append`](Self::append), for the instruction that a record stands for.
    #[inline(always)]
    pub(super) fn define(&mut self, op: Op, flags: Flags) -> Result {
        let (value, ty) = self.append(op, flags)?;
        self.code.counted.push(InstructionId::at(self.code.body.instructions.len() - 1));
        if ty != TypeId::VOID {
            self.values.push((value, ty));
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
        (code.open_block, code.before_last, code.location) = (None, None, None);
        code.function = Some(function);
        code.personality = global.function().and_then(|it| it.personality);
        let signature = self.module.types.signature(global.value_type);
        code.returns = signature.map(|it| it.returns);
        let parameters = signature.map_or(&[][..], |it| it.parameters);
        self.values.extend((0..).map(Value::Argument).zip(parameters.iter().copied()));
        self.spend(parameters.len())
    }

    fn body_records(&mut self, reader: &mut Reader<'_>) -> Result {
        reader.next()?;
        while let Some(next) = reader.with_next(|item| self.body_item(item))? {
            match next? {
                Next::Item => {}
                Next::End => break,
                Next::Constants => self.constants(reader)?,
                Next::Metadata => self.metadata_block(reader)?,
                Next::UseLists => self.skip("use-list order", reader)?,
                Next::Annotations => each_record(reader, |record, _| self.annotation(record))?,
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn body_item(&mut self, item: &Item<'_>) -> Result<Next> {
        if let Some(Record::Function(record)) = &item.record {
            self.code.begin();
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
            (_, Some(BlockKind::Constants)) => Next::Constants,
            (_, Some(BlockKind::Metadata)) => Next::Metadata,
            (_, Some(BlockKind::UseLists)) => Next::UseLists,
            (_, Some(BlockKind::ValueNames | BlockKind::Attachments)) => Next::Annotations,
            _ => return Err(misplaced_block(item)),
        })
    }

    fn annotation(&mut self, record: &Record<'_>) -> Result {
        let (value, name) = match *record {
            Record::ValueName(ValueNameRecord::Value { value, name }) => {
                (self.defined(value)?.0, name)
            }
            Record::ValueName(ValueNameRecord::Block { block, name }) => {
                ensure!(block.0 < self.code.block_count, "there is no block {}", block.0);
                (BlockId::at(block.0 as usize).into(), name)
            }
            Record::Attachment(AttachmentRecord::Attach { instruction, attachments }) => {
                let owner = instruction
                    .map(|it| pick(&self.code.counted, it, "instruction").copied())
                    .transpose()?;
                for stored in attachments {
                    if let Some(Defined::Local(..)) = self.metadata.get(stored.node.0 as usize) {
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
        ensure!(code.open_block.is_none(), "the last block has no terminator");
        ensure!(
            found == declared as usize,
            "the function has {found} blocks, and declares {declared}"
        );
        ensure!(found > 0, "the function has no blocks");
        for &Forward { operand, value, ty, place } in &code.forward {
            let Some(&(defined, found)) = self.values.get(value.0 as usize) else {
                return Err(invalid!("the value {} is never defined", value.0).at(place));
            };
            self.module.expect(found, ty).map_err(|error| error.at(place))?;
            code.body.operands[operand] = defined;
        }
        code.body.attachments.sort_by_key(|(owner, _)| *owner);
        if let Some(notes) = &mut code.body.notes {
            notes.names.sort_unstable();
            notes.names.dedup_by_key(|(value, ..)| *value);
        }
        Ok(())
    }
}
