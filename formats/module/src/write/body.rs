//! A function's block: its numbering, constants, local metadata, names and attachments.

use opcodec::List;
use opcodec_bitcode::BlockKind;
use opcodec_bitcode::records::{
    self, Argument, AttachmentRecord, FunctionRecord, Incoming, MetadataRecord, Nullable, Text,
    TypeAndValue, TypedValue, ValueNameRecord,
};

use super::Emitter;
use super::abbrevs::WIDTH;
use super::numbering::NONE;
use crate::error::{Result, ensure, unsupported};
use crate::release::Feature;
use crate::{
    Attachment, Body, ConstantId, DebugKind, Global, IndexSet, Instruction, InstructionId,
    Location, Op, TypeId, Value,
};

/// Memory that serves each function in turn.
#[derive(Default)]
pub(super) struct Scratch {
    constants: Vec<ConstantId>,
    /// The values that stand for themselves as metadata. A list comes after its values.
    pub(super) locals: IndexSet<Value>,
    /// The instructions in order, and each one's number as attachments count them.
    order: Vec<InstructionId>,
    counted: Vec<u32>,
    pub(super) typed: Vec<TypedValue>,
    pub(super) incoming: Vec<Incoming>,
    pub(super) arguments: Vec<Argument>,
}

impl Emitter<'_> {
    pub(super) fn bodies(&mut self) -> Result {
        let module = self.module;
        module.globals().try_for_each(|(id, global)| {
            let Some(body) = global.body() else { return Ok(()) };
            self.function = Some(id);
            let written = self.block(BlockKind::Function, WIDTH, |this| this.body(global, body));
            written.map_err(|error| error.in_global(module.label(id)))
        })
    }

    fn body(&mut self, global: &Global, body: &Body) -> Result {
        self.number_body(global, body)?;
        self.plain(FunctionRecord::DeclareBlocks { count: body.blocks().len() as u32 })?;
        let (constants, order) =
            (std::mem::take(&mut self.scratch.constants), std::mem::take(&mut self.scratch.order));
        self.constants(&constants)?;
        self.local_metadata(body)?;
        self.instructions(body, &order)?;
        self.local_names(body)?;
        self.attachments(global, body)?;
        constants.iter().for_each(|id| self.ids.constants[id.index()] = NONE);
        (self.scratch.constants, self.scratch.order) = (constants, order);
        Ok(())
    }

    #[inline(always)]
    fn want_constant(&mut self, value: Value) {
        if let Value::Constant(id) = value
            && self.ids.constants[id.index()] == NONE
        {
            self.ids.constants[id.index()] = 0;
            self.scratch.constants.push(id);
        }
    }

    fn number_body(&mut self, global: &Global, body: &Body) -> Result {
        ensure!(body.blocks().len() > 0, "its body has no blocks");
        let Scratch { constants, locals, order, counted, .. } = &mut self.scratch;
        constants.clear();
        order.clear();
        // Clearing would take as long for each later body as the largest needed.
        *locals = IndexSet::default();
        for table in [counted, &mut self.ids.instructions] {
            table.clear();
            table.resize(body.instruction_count(), NONE);
        }
        let (mut results, mut count) = (0, 0);
        for block in body.blocks() {
            let mut is_ended = false;
            for id in body.block(block) {
                let (instruction, operands) = body.with_operands(id);
                ensure!(!is_ended, "block {} goes on after its terminator", block.index());
                is_ended = instruction.op.is_terminator();
                operands.iter().for_each(|&operand| self.want_constant(operand));
                self.want_locals(body, &instruction.op, operands);
                self.scratch.order.push(id);
                if !matches!(instruction.op, Op::Debug(_) | Op::Bundle(_)) {
                    self.scratch.counted[id.index()] = count;
                    count += 1;
                }
                if instruction.ty != TypeId::VOID {
                    self.ids.instructions[id.index()] = results;
                    results += 1;
                }
            }
            ensure!(is_ended, "block {} has no terminator", block.index());
        }
        let (module, mut next) = (self.module, 0);
        while let Some(&id) = self.scratch.constants.get(next) {
            module.constants[id].operands().iter().for_each(|&part| self.want_constant(part));
            next += 1;
        }
        self.ids.arguments =
            module.types.signature(global.value_type).map_or(0, |it| it.parameters.len() as u32);
        let first = self.ids.number_constants(
            &mut self.scratch.constants,
            self.ids.module_values + self.ids.arguments,
        );
        self.ids.instructions.iter_mut().for_each(|id| *id = id.saturating_add(first));
        Ok(())
    }

    /// Finds the operands of an instruction that need a record of local metadata.
    #[inline(always)]
    fn want_locals(&mut self, body: &Body, op: &Op, operands: &[Value]) {
        let module = self.module;
        match (op, operands) {
            (
                Op::Debug(DebugKind::Value),
                [.., Value::Argument(_) | Value::Constant(_) | Value::Global(_)],
            ) => {}
            (Op::Debug(DebugKind::Value), [.., Value::Instruction(it)])
                if self.ids.instructions.get(it.index()).is_some_and(|&id| id != NONE) => {}
            (Op::Debug(_), _) => {
                operands.iter().for_each(|&operand| self.want_local(body, operand))
            }
            (Op::Call(call), [_, arguments @ ..])
                if let Some(signature) = module.types.signature(call.function_type) =>
            {
                let typed = signature.parameters.iter().zip(arguments);
                for (_, &argument) in typed.filter(|it| *it.0 == TypeId::METADATA) {
                    self.want_local(body, argument);
                }
            }
            _ => {}
        }
    }

    fn want_local(&mut self, body: &Body, value: Value) {
        for &value in body.argument_list(value).unwrap_or_default().iter().chain([&value]) {
            if !matches!(value, Value::Metadata(_)) && self.scratch.locals.insert(value) {
                self.want_constant(value);
            }
        }
    }

    fn local_metadata(&mut self, body: &Body) -> Result {
        if self.scratch.locals.is_empty() {
            return Ok(());
        }
        if !self.has(Feature::MetadataNodes) {
            return Err(unsupported!("it passes a value as metadata"));
        }
        self.block(BlockKind::Metadata, 3, |this| {
            (0..this.scratch.locals.len()).try_for_each(|index| {
                let local = this.scratch.locals[index];
                let Some(list) = body.argument_list(local) else {
                    let (value, ty) = (this.ids.value(local)?, this.type_of(local));
                    return this.plain(MetadataRecord::Value { value: TypeAndValue { ty, value } });
                };
                let ids: Vec<_> =
                    list.iter().map(|&it| this.as_metadata(it)).collect::<Result<_>>()?;
                this.plain(MetadataRecord::ArgList { arguments: List::new(&ids) })
            })
        })
    }

    /// A debug record follows the instruction that it stands before.
    fn instructions(&mut self, body: &Body, order: &[InstructionId]) -> Result {
        let (mut last_location, mut waiting) = (None, 0);
        let about =
            |this: &Self, id, error: crate::Error| error.about(this.module.describe(body, id));
        for (position, &id) in order.iter().enumerate() {
            let (instruction, operands) = body.with_operands(id);
            if matches!(instruction.op, Op::Debug(_)) {
                continue;
            }
            self.instruction(instruction, operands).map_err(|error| about(self, id, error))?;
            if matches!(instruction.op, Op::Bundle(_)) {
                continue;
            }
            if body.notes.is_some() {
                self.location(body, id, &mut last_location)?;
            }
            for &id in &order[waiting..position] {
                if let (&Instruction { op: Op::Debug(kind), .. }, operands) = body.with_operands(id)
                {
                    self.debug_record(kind, operands).map_err(|error| about(self, id, error))?;
                }
            }
            waiting = position + 1;
        }
        Ok(())
    }

    #[inline(never)]
    fn location(&mut self, body: &Body, id: InstructionId, last: &mut Option<Location>) -> Result {
        let Some(location) = body.location(id) else { return Ok(()) };
        if last.replace(location) == Some(location) {
            return self.abbreviated(FunctionRecord::DebugLocationAgain, self.abbrevs.again);
        }
        let link =
            |id: Option<_>| id.map_or(Nullable::Null, |id| Nullable::Id(self.ids.metadata(id)));
        let has_atom =
            (location.atom_group != 0 || location.atom_rank != 0) && self.has(Feature::AtomGroups);
        let is_implicit = location.is_implicit && self.has(Feature::ImplicitLocations);
        self.plain(FunctionRecord::DebugLocation {
            line: location.line,
            column: location.column.into(),
            scope: link(location.scope),
            inlined_at: link(location.inlined_at),
            is_implicit: (has_atom || is_implicit).then_some(is_implicit),
            atom_group: has_atom.then_some(location.atom_group),
            atom_rank: has_atom.then_some(location.atom_rank),
        })
    }

    /// The names of instructions that were taken out, or that give nothing, are passed over.
    fn local_names(&mut self, body: &Body) -> Result {
        let Some(notes) = body.notes.as_ref().filter(|notes| !notes.names.is_empty()) else {
            return Ok(());
        };
        self.block(BlockKind::ValueNames, 4, |this| {
            notes.names.iter().try_for_each(|&(value, start, end)| {
                let name = Text::new(&notes.text[start as usize..end as usize]);
                match value {
                    Value::Block(block) => this.push(ValueNameRecord::Block {
                        block: records::BlockId(block.index() as u32),
                        name,
                    }),
                    Value::Instruction(id)
                        if this.ids.instructions.get(id.index()) == Some(&NONE) =>
                    {
                        Ok(())
                    }
                    _ => this.push(ValueNameRecord::Value { value: this.ids.value(value)?, name }),
                }
            })
        })
    }

    fn attachments(&mut self, global: &Global, body: &Body) -> Result {
        if global.attachments.is_empty() && body.attachments.is_empty() {
            return Ok(());
        }
        self.block(BlockKind::Attachments, 3, |this| {
            let mut stored = Vec::new();
            let mut attach =
                |this: &mut Self, instruction, all: &mut dyn Iterator<Item = Attachment>| {
                    stored.clear();
                    stored.extend(all.map(|it| this.attachment(it)));
                    this.plain(AttachmentRecord::Attach {
                        instruction,
                        attachments: List::new(&stored),
                    })
                };
            if !global.attachments.is_empty() {
                attach(this, None, &mut global.attachments.iter().copied())?;
            }
            for run in body.attachments.chunk_by(|left, right| left.0 == right.0) {
                let number = this.scratch.counted.get(run[0].0.index()).copied();
                if number.is_some_and(|it| it != NONE) {
                    attach(this, number, &mut run.iter().map(|it| it.1))?;
                }
            }
            Ok(())
        })
    }
}
