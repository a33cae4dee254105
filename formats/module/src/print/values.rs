//! Operands, and the names and numbers of those that are local to a function.

use foldhash::{HashMap, HashSet};

use super::printer::{NO_BODY, Printer};
use crate::{BlockId, Body, GlobalId, InstructionId, Module, Op, TypeId, Value};

/// LLVM cuts the name of a local value to this length.
const MAX_NAME: usize = 1024;

/// How a local value is referred to.
#[derive(Clone, Copy)]
pub(super) enum Label {
    /// It has no result, or is in no block.
    None,
    Number(u32),
    /// An index into the body's names.
    Name(u32),
}

/// The arguments, blocks and instructions of one function.
#[derive(Default)]
pub(super) struct Locals {
    function: Option<GlobalId>,
    arguments: Vec<(Label, TypeId)>,
    pub(super) blocks: Vec<Label>,
    instructions: Vec<(Label, TypeId)>,
    /// The operand bundles of each call that has some.
    pub(super) bundles: HashMap<InstructionId, Vec<InstructionId>>,
    /// The `invoke` before each `landingpad`, once that has been asked for.
    pub(super) invokes: Option<HashMap<InstructionId, InstructionId>>,
    /// Whether some instructions are in no block.
    pub(super) has_loose_ones: bool,
}

fn name_at(body: &Body, index: usize) -> &[u8] {
    let Some(notes) = &body.notes else { return &[] };
    let (_, start, end) = notes.names[index];
    let name = &notes.text[start as usize..end as usize];
    &name[..name.len().min(MAX_NAME)]
}

impl Locals {
    pub(super) fn of(module: &Module, function: GlobalId) -> Self {
        let mut locals = Self::default();
        locals.fill(module, function);
        locals
    }

    fn fill(&mut self, module: &Module, function: GlobalId) {
        let body = module[function].body().unwrap_or(&NO_BODY);
        let parameters = module.types[module[function].value_type].parts().skip(1);
        self.function = Some(function);
        self.arguments.clear();
        self.arguments.extend(parameters.map(|ty| (Label::None, ty)));
        self.blocks.clear();
        self.blocks.resize(body.blocks().len(), Label::None);
        self.instructions.clear();
        self.instructions.resize(body.instruction_count(), (Label::None, TypeId::METADATA));
        self.bundles = HashMap::default();
        self.invokes = None;
        self.name(body);
        self.number(body);
    }

    fn name(&mut self, body: &Body) {
        let names = body.notes.as_ref().map_or(&[][..], |notes| &notes.names);
        for (index, &(value, ..)) in names.iter().enumerate() {
            let label = match value {
                Value::Argument(at) => self.arguments.get_mut(at as usize).map(|it| &mut it.0),
                Value::Block(id) => self.blocks.get_mut(id.index()),
                Value::Instruction(id) => self.instructions.get_mut(id.index()).map(|it| &mut it.0),
                _ => None,
            };
            let name = name_at(body, index);
            if let Some(label) = label.filter(|_| !name.is_empty() && !name.contains(&0)) {
                *label = Label::Name(index as u32);
            }
        }
    }

    /// Numbers each value that has no name, or one that is taken.
    fn number(&mut self, body: &Body) {
        let (mut next, mut taken) = (0, HashSet::default());
        taken.reserve(body.notes.as_ref().map_or(0, |notes| notes.names.len()));
        let mut settle = |label: &mut Label| {
            if !matches!(*label, Label::Name(at) if taken.insert(name_at(body, at as usize))) {
                *label = Label::Number(next);
                next += 1;
            }
        };
        self.arguments.iter_mut().for_each(|(label, _)| settle(label));
        let (mut bundles, mut count) = (Vec::new(), 0);
        for block in body.blocks() {
            settle(&mut self.blocks[block.index()]);
            for id in body.block(block) {
                let (instruction, local) = (&body[id], &mut self.instructions[id.index()]);
                local.1 = instruction.ty;
                count += 1;
                if instruction.ty != TypeId::VOID {
                    settle(&mut local.0);
                }
                match instruction.op {
                    Op::Bundle(_) => bundles.push(id),
                    Op::Call(_) if !bundles.is_empty() => {
                        self.bundles.insert(id, std::mem::take(&mut bundles));
                    }
                    _ => {}
                }
            }
        }
        self.has_loose_ones = count < body.instruction_count();
    }
}

impl Printer<'_> {
    /// Makes the values of a function known.
    pub(super) fn enter(&mut self, function: GlobalId) {
        self.current = Some(function);
        self.body = self.module[function].body().unwrap_or(&NO_BODY);
        if self.state.locals.function != Some(function) {
            self.state.locals.fill(self.module, function);
        }
    }

    #[inline(always)]
    pub(super) fn type_of(&self, value: Value) -> TypeId {
        let locals = &self.state.locals;
        let local = match value {
            Value::Instruction(id) => locals.instructions.get(id.index()),
            Value::Argument(index) => locals.arguments.get(index as usize),
            _ => return self.module.constant_type(value),
        };
        local.map_or(TypeId::VOID, |local| local.1)
    }

    pub(super) fn value(&mut self, value: Value) {
        let locals = &self.state.locals;
        let label = match value {
            Value::Instruction(id) => locals.instructions.get(id.index()).map(|it| it.0),
            Value::Argument(index) => locals.arguments.get(index as usize).map(|it| it.0),
            Value::Block(id) => locals.blocks.get(id.index()).copied(),
            Value::Constant(id) => return self.constant(id),
            Value::Global(id) => return self.global_name(id),
            Value::Metadata(id) => return self.metadata(id),
            Value::Index(index) => return self.out.number(index),
        };
        self.out.put("%");
        self.label(self.body, label.unwrap_or(Label::None));
    }

    pub(super) fn typed(&mut self, value: Value) {
        self.ty(self.type_of(value));
        self.out.put(" ");
        self.value(value);
    }

    pub(super) fn all_typed(&mut self, values: &[Value]) {
        self.list(values, |this, &value| this.typed(value));
    }

    #[inline(always)]
    pub(super) fn label(&mut self, body: &Body, label: Label) {
        match label {
            Label::Number(number) => self.out.number(number),
            _ => self.named_label(body, label),
        }
    }

    #[inline(never)]
    fn named_label(&mut self, body: &Body, label: Label) {
        match label {
            Label::Name(index) if self.goes_on() => self.out.name(name_at(body, index as usize)),
            _ => self.out.put("<badref>"),
        }
    }

    /// The block of a `blockaddress`, which can be in any function.
    pub(super) fn addressed_block(&mut self, function: Value, block: BlockId) {
        let (module, addresses) = (self.module, &mut self.state.addresses);
        let Value::Global(function) = function else { return self.out.put("%<badref>") };
        addresses.first_users.entry((function, block)).or_insert(self.current);
        let locals =
            addresses.locals.entry(function).or_insert_with(|| Locals::of(module, function));
        let label = locals.blocks.get(block.index()).copied().unwrap_or(Label::None);
        self.out.put("%");
        match label {
            Label::None => self.out.put(format!("<block {}>", block.index())),
            _ => self.label(module[function].body().unwrap_or(&NO_BODY), label),
        }
    }
}
