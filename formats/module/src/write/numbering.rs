//! Finds what a module uses, and gives it ids.

use foldhash::HashMap;
use opcodec_bitcode::records::{self, Nullable, ValueId};

use crate::error::{Error, Result, ensure, invalid};
use crate::metadata::{STRING, VALUE};
use crate::release::{Feature, Release};
use crate::walk::Walk;
use crate::{
    Attribute, AttributesId, Body, Comdat, Constant, ConstantId, Global, IndexSet, InstructionId,
    MetadataId, MetadataItem, Module, Name, Op, Type, TypeId, Value,
};

pub(super) const NONE: u32 = u32::MAX;
/// Marks what is used and has no id yet. As the owner of a constant, it stands for the module.
const USED: u32 = u32::MAX - 1;

/// The ids in the file, by the ids in the module.
pub(super) struct Numbering<'m> {
    module: &'m Module,
    types: Vec<u32>,
    /// One of the module's types for each of the file's.
    pub(super) type_table: Vec<TypeId>,
    globals: Vec<u32>,
    /// Until the module's own have their ids, this holds the one function that uses each.
    pub(super) constants: Vec<u32>,
    pub(super) module_constants: Vec<ConstantId>,
    pub(super) module_values: u32,
    pub(super) arguments: u32,
    pub(super) instructions: Vec<u32>,
    metadata: Vec<u32>,
    /// The metadata that is referred to: strings, then values, then nodes.
    pub(super) nodes: Vec<MetadataId>,
    list_ids: Vec<u32>,
    pub(super) lists: Vec<AttributesId>,
    pub(super) sections: IndexSet<&'m Name>,
    pub(super) collectors: IndexSet<&'m Name>,
    pub(super) comdats: IndexSet<&'m Comdat>,
    unvisited: Vec<(ConstantId, u32)>,
}

impl<'m> Numbering<'m> {
    pub(super) fn new(module: &'m Module, release: Release) -> Result<Self> {
        let mut ids = Self {
            module,
            types: vec![NONE; module.types.iter().len()],
            type_table: Vec::new(),
            globals: vec![NONE; module.globals.len()],
            constants: vec![NONE; module.constants.len()],
            module_constants: Vec::new(),
            module_values: 0,
            arguments: 0,
            instructions: Vec::new(),
            metadata: vec![NONE; module.metadata.len()],
            nodes: Vec::new(),
            list_ids: vec![NONE; module.attributes.lists.len()],
            lists: Vec::new(),
            sections: IndexSet::default(),
            collectors: IndexSet::default(),
            comdats: IndexSet::default(),
            unvisited: Vec::new(),
        };
        for ty in [TypeId::VOID, TypeId::METADATA, TypeId::I1, TypeId::I32] {
            ids.use_type(ty);
        }
        for (id, global) in module.globals() {
            ids.globals[id.index()] = ids.module_values;
            ids.use_global(global, ids.module_values);
            ids.module_values += 1;
        }
        for &node in module.metadata.named.iter().flat_map(|(_, nodes)| nodes) {
            ids.use_metadata(node);
        }
        ids.number_metadata(release.has(Feature::MetadataNodes));
        ids.number_types(release.lacks(Feature::OpaquePointers))?;
        let owned = (0..ids.constants.len()).filter(|&index| ids.constants[index] == USED);
        let mut constants: Vec<_> = owned.map(ConstantId::at).collect();
        ids.constants.fill(NONE);
        ids.module_values = ids.number_constants(&mut constants, ids.module_values);
        ids.module_constants = constants;
        Ok(ids)
    }

    #[inline]
    fn use_type(&mut self, ty: TypeId) {
        self.types[ty.index()] = USED;
    }

    #[inline(always)]
    fn use_metadata(&mut self, id: MetadataId) {
        if std::mem::replace(&mut self.metadata[id.index()], USED) == NONE {
            self.nodes.push(id);
        }
    }

    #[inline]
    fn use_attributes(&mut self, list: Option<AttributesId>) {
        let Some(id) = list.filter(|id| self.list_ids[id.index()] == NONE) else { return };
        self.list_ids[id.index()] = self.lists.len() as u32;
        self.lists.push(id);
        for (_, attribute) in self.module.attributes.iter(list) {
            if let Attribute::Type(_, ty) = attribute {
                self.use_type(*ty);
            }
        }
    }

    #[inline(always)]
    fn use_value(&mut self, value: Value, owner: u32) {
        match value {
            Value::Constant(id) if self.constants[id.index()] != owner => {
                self.use_constant(id, owner)
            }
            Value::Metadata(id) => self.use_metadata(id),
            _ => {}
        }
    }

    /// A number is written in each function that uses it, which keeps relative ids short. Any
    /// other constant with two users goes to the module, so that the file does not multiply it.
    #[inline(never)]
    fn use_constant(&mut self, mut id: ConstantId, mut owner: u32) {
        let constants = &self.module.constants;
        loop {
            let (constant, known) = (&constants[id], self.constants[id.index()]);
            if known != USED && known != owner {
                owner = if known == NONE || constant.is_small() { owner } else { USED };
                self.constants[id.index()] = owner;
                self.use_type(constants.type_of(id));
                self.unvisited
                    .extend(constants.parts(id.index()).map(|part| (ConstantId::at(part), owner)));
                match constant {
                    Constant::Expression(it) if let Op::Gep { source, .. } = it.op => {
                        self.use_type(source)
                    }
                    Constant::InlineAsm(asm) => self.use_type(asm.function_type),
                    _ => {}
                }
            }
            let Some(next) = self.unvisited.pop() else { return };
            (id, owner) = next;
        }
    }

    fn use_global(&mut self, global: &'m Global, owner: u32) {
        self.use_type(global.ty);
        self.use_type(global.value_type);
        self.use_attributes(global.attributes);
        global.operands().for_each(|operand| self.use_value(operand, USED));
        global.attachments.iter().for_each(|attachment| self.use_metadata(attachment.node));
        self.sections.extend(global.section.as_deref());
        self.comdats.extend(global.comdat.as_deref());
        self.collectors.extend(global.function().and_then(|it| it.gc.as_deref()));
        let Some(body) = global.body() else { return };
        for id in body.instructions() {
            self.use_instruction(body, id, owner);
        }
        body.attachments.iter().for_each(|(_, attachment)| self.use_metadata(attachment.node));
        for location in body.notes.iter().flat_map(|notes| &notes.locations) {
            let nodes = [location.scope, location.inlined_at];
            nodes.into_iter().flatten().for_each(|id| self.use_metadata(id));
        }
    }

    #[inline]
    fn use_instruction(&mut self, body: &Body, id: InstructionId, owner: u32) {
        let (instruction, operands) = body.with_operands(id);
        self.use_type(instruction.ty);
        let may_take_lists = match instruction.op {
            Op::Call(call) => {
                self.use_type(call.function_type);
                self.use_attributes(call.attributes);
                let signature = self.module.types.signature(call.function_type);
                signature.is_some_and(|it| it.parameters.contains(&TypeId::METADATA))
            }
            Op::Alloca { ty, .. } | Op::Gep { source: ty, .. } => {
                self.use_type(ty);
                false
            }
            ref op => matches!(op, Op::Debug(_)),
        };
        for &operand in operands {
            self.use_value(operand, owner);
            if may_take_lists && let Some(arguments) = body.argument_list(operand) {
                arguments.iter().for_each(|&argument| self.use_value(argument, owner));
            }
        }
    }

    /// Nodes stay in the order that they were read or made in, which has few forward references.
    /// In 3.0 a value has no id here, as it stands in each node that has it.
    fn number_metadata(&mut self, values_have_ids: bool) {
        let metadata = &self.module.metadata;
        while let Some(id) = self.nodes.pop() {
            match metadata.get(id) {
                MetadataItem::Node(node) => node.links().for_each(|link| self.use_metadata(link)),
                MetadataItem::Value(value) => self.use_value(value, USED),
                MetadataItem::String(_) => {}
            }
        }
        let mut by_sort = [STRING, VALUE, VALUE + 1].map(|_| Vec::new());
        for (index, (code, &id)) in metadata.codes().zip(&self.metadata).enumerate() {
            if id == USED && (values_have_ids || code != VALUE) {
                by_sort[usize::from(code.min(VALUE + 1) - STRING)].push(MetadataId::at(index));
            }
        }
        self.nodes = by_sort.concat();
        (0..).zip(&self.nodes).for_each(|(number, id)| self.metadata[id.index()] = number);
    }

    /// Parts come first. With typed pointers a struct with an identity, which can close a cycle,
    /// can come later. Without them, types that differ only in their pointees become one.
    fn number_types(&mut self, has_typed_pointers: bool) -> Result {
        let types = &self.module.types;
        let mut roots: Vec<_> =
            (0..self.types.len()).rev().filter(|&it| self.types[it] == USED).collect();
        let (mut walk, mut known) = (Walk::default(), HashMap::default());
        let is_erased = |ty: &Type| !has_typed_pointers && matches!(ty, Type::Pointer { .. });
        let can_wait = |part: &TypeId| has_typed_pointers && types[*part].has_identity();
        let parts = |index| {
            let ty = &types[TypeId::at(index)];
            ty.parts().filter(move |part| !is_erased(ty) && !can_wait(part)).map(TypeId::index)
        };
        while let Some(root) = roots.pop() {
            walk.start(root);
            while let Some(index) = walk.next(parts) {
                let (ty, next) = (&types[TypeId::at(index)], self.type_table.len() as u32);
                ensure!(!walk.found_cycle, "a type contains itself");
                roots.extend(ty.parts().filter(can_wait).map(TypeId::index));
                let key = match *ty {
                    _ if has_typed_pointers || ty.has_identity() => None,
                    Type::Pointer { address_space, .. } => {
                        Some(Type::Pointer { pointee: None, address_space })
                    }
                    _ => Some(ty.map(|part| TypeId::at(self.types[part.index()] as usize))),
                };
                self.types[index] = key.map_or(next, |key| *known.entry(key).or_insert(next));
                if self.types[index] == next {
                    self.type_table.push(TypeId::at(index));
                }
            }
        }
        Ok(())
    }

    /// Sorts constants by type and numbers them from `first`. Integers lead, as old readers need a
    /// struct's index before the expression that has it. It gives the next id.
    pub(super) fn number_constants(&mut self, list: &mut [ConstantId], first: u32) -> u32 {
        let module = self.module;
        list.sort_unstable_by_key(|&id| {
            let is_integer = matches!(module.constants[id], Constant::Integer(_));
            u64::from(!is_integer) << 63
                | (module.constants.type_of(id).index() as u64) << 32
                | id.index() as u64
        });
        for (id, number) in list.iter().zip(first..) {
            self.constants[id.index()] = number;
        }
        first + list.len() as u32
    }

    #[inline]
    pub(super) fn ty(&self, id: TypeId) -> records::TypeId {
        records::TypeId(self.types[id.index()])
    }

    #[inline(always)]
    pub(super) fn value(&self, value: Value) -> Result<ValueId> {
        let id = match value {
            Value::Instruction(id) => self.instructions.get(id.index()).copied().unwrap_or(NONE),
            Value::Constant(id) => self.constants[id.index()],
            Value::Global(id) => self.globals[id.index()],
            Value::Argument(index) if index < self.arguments => self.module_values + index,
            _ => NONE,
        };
        if id == NONE { Err(self.missing(value)) } else { Ok(ValueId(id)) }
    }

    #[cold]
    fn missing(&self, value: Value) -> Error {
        match value {
            Value::Global(id) => invalid!("it uses @{}, which was removed", self.module.label(id)),
            _ => invalid!("it uses {value:?}, which is not in the function"),
        }
    }

    #[inline]
    pub(super) fn metadata(&self, id: MetadataId) -> records::MetadataId {
        records::MetadataId(self.metadata[id.index()])
    }

    #[inline]
    pub(super) fn attributes(&self, list: Option<AttributesId>) -> Nullable<u32> {
        list.map_or(Nullable::Null, |id| Nullable::Id(self.list_ids[id.index()]))
    }
}
