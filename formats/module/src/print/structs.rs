//! Finds the structs that a module uses, in the order in which LLVM defines them.

use std::mem::replace;
use std::slice::from_ref;

use foldhash::HashSet;

use super::globals::by_kind;
use crate::metadata::VALUE;
use crate::{
    Attribute, AttributesId, Body, Constant, Expression, GlobalId, IndexSet, MetadataId,
    MetadataItem, Module, Op, Type, TypeId, Value,
};

#[derive(Default)]
pub(super) struct Structs {
    /// Those with no name, or with one that LLVM would not take, go by their index here.
    pub(super) numbers: IndexSet<TypeId>,
    pub(super) named: Vec<TypeId>,
}

impl Type {
    /// The name of a struct, which is empty if it has none.
    pub(super) fn name(&self) -> &[u8] {
        match self {
            Self::Opaque(name) | Self::Struct { name: Some(name), .. } => name,
            _ => &[],
        }
    }
}

impl Structs {
    pub(super) fn of(module: &Module) -> Self {
        Self::among(module, Search::run(module))
    }

    /// Enough to refer to each struct. That needs no search if all go by their names.
    pub(super) fn for_references(module: &Module) -> Self {
        let all = module.types.iter().filter(|(_, ty)| ty.has_identity()).map(|(id, _)| id);
        let structs = Self::among(module, all);
        if structs.numbers.is_empty() { structs } else { Self::of(module) }
    }

    fn among(module: &Module, ids: impl IntoIterator<Item = TypeId>) -> Self {
        let (mut structs, mut taken) = (Self::default(), HashSet::default());
        for id in ids {
            match module.types[id].name() {
                name if name.is_empty() || name.contains(&0) || !taken.insert(name) => {
                    structs.numbers.insert(id);
                }
                _ => structs.named.push(id),
            }
        }
        structs
    }
}

struct Search<'m> {
    module: &'m Module,
    found: Vec<TypeId>,
    seen_types: Vec<bool>,
    seen_constants: Vec<bool>,
    seen_attributes: Vec<bool>,
    /// Empty if no metadata can lead to a struct.
    seen_metadata: Vec<bool>,
    pending: Vec<Value>,
}

fn has_structs_in_metadata(module: &Module) -> bool {
    let values = module.metadata.codes().enumerate().filter(|&(_, code)| code == VALUE);
    values.into_iter().any(|(index, _)| match module.metadata.get(MetadataId::at(index)) {
        MetadataItem::Value(Value::Constant(id)) => {
            let ty = &module.types[module.constants.type_of(id)];
            let is_scalar = matches!(ty, Type::Integer(_) | Type::Float(_) | Type::Pointer { .. });
            !is_scalar || !module.constants[id].operands().is_empty()
        }
        _ => false,
    })
}

impl<'m> Search<'m> {
    fn run(module: &'m Module) -> Vec<TypeId> {
        let count = module.types.iter().filter(|(_, ty)| ty.has_identity()).count();
        if count == 0 {
            return Vec::new();
        }
        let nodes = if has_structs_in_metadata(module) { module.metadata.len() } else { 0 };
        let mut search = Self {
            module,
            found: Vec::new(),
            seen_types: vec![false; module.types.iter().len()],
            seen_constants: vec![false; module.constants.len()],
            seen_attributes: vec![false; module.attributes.lists.len()],
            seen_metadata: vec![false; nodes],
            pending: Vec::new(),
        };
        for id in by_kind(module).concat() {
            search.global(id);
            if search.found.len() == count {
                return search.found;
            }
        }
        let named = module.metadata.named.iter().flat_map(|(_, nodes)| nodes.iter().copied());
        // LLVM does not look here, and then prints a text that it cannot read.
        let attached = module.globals().flat_map(|(_, it)| &it.attachments).map(|it| it.node);
        named.chain(attached).for_each(|node| search.value(Value::Metadata(node)));
        search.found
    }

    fn global(&mut self, id: GlobalId) {
        let global = &self.module[id];
        self.ty(global.value_type);
        self.attributes(global.attributes);
        global.operands().for_each(|operand| self.value(operand));
        global.body().into_iter().for_each(|body| self.body(body));
    }

    fn body(&mut self, body: &Body) {
        // Only debug information has lists of arguments.
        let has_lists = body.notes.is_some();
        for id in body.instructions() {
            let (instruction, operands) = body.with_operands(id);
            self.ty(instruction.ty);
            match (instruction.op, operands) {
                (Op::Store(_), &[pointer, value]) => self.operands(&[value, pointer]),
                (Op::Debug(_), [_, _, _, values @ ..]) | (Op::Call(_), values) if has_lists => {
                    for value in values {
                        self.operands(body.argument_list(*value).unwrap_or(from_ref(value)));
                    }
                }
                _ => self.operands(operands),
            }
            match instruction.op {
                Op::Gep { source: ty, .. } | Op::Alloca { ty, .. } => self.ty(ty),
                Op::Call(call) => self.attributes(call.attributes),
                _ => {}
            }
            if !self.seen_metadata.is_empty() {
                body.attachments(id).for_each(|it| self.value(Value::Metadata(it.node)));
            }
        }
    }

    #[inline(always)]
    fn operands(&mut self, operands: &[Value]) {
        for &operand in operands {
            match operand {
                Value::Constant(id) if self.seen_constants[id.index()] => {}
                Value::Constant(_) | Value::Metadata(_) => self.value(operand),
                _ => {}
            }
        }
    }

    fn attributes(&mut self, list: Option<AttributesId>) {
        if list.is_some_and(|id| !replace(&mut self.seen_attributes[id.index()], true)) {
            for (_, attribute) in self.module.attributes.iter(list) {
                if let Attribute::Type(_, ty) = attribute {
                    self.ty(*ty);
                }
            }
        }
    }

    fn value(&mut self, root: Value) {
        let module = self.module;
        self.pending.push(root);
        while let Some(value) = self.pending.pop() {
            let first = self.pending.len();
            match value {
                Value::Constant(id) if !replace(&mut self.seen_constants[id.index()], true) => {
                    self.ty(module.constants.type_of(id));
                    if let Constant::Expression(expression) = &module.constants[id]
                        && let Expression { op: Op::Gep { source, .. }, .. } = **expression
                    {
                        self.ty(source);
                    }
                    self.pending.extend(module.constants[id].operands());
                }
                Value::Metadata(id) if self.seen_metadata.get(id.index()) == Some(&false) => {
                    self.seen_metadata[id.index()] = true;
                    match module.metadata.get(id) {
                        MetadataItem::Node(it) => {
                            self.pending.extend(it.links().map(Value::Metadata))
                        }
                        MetadataItem::Value(value) => self.pending.push(value),
                        MetadataItem::String(_) => {}
                    }
                }
                _ => {}
            }
            self.pending[first..].reverse();
        }
    }

    #[inline(always)]
    fn ty(&mut self, id: TypeId) {
        if !replace(&mut self.seen_types[id.index()], true) {
            self.new_type(id);
        }
    }

    fn new_type(&mut self, root: TypeId) {
        let mut pending = vec![root];
        while let Some(id) = pending.pop() {
            let ty = &self.module.types[id];
            self.found.extend(ty.has_identity().then_some(id));
            if !matches!(ty, Type::Pointer { .. }) {
                let parts = Vec::from_iter(ty.parts()).into_iter().rev();
                pending.extend(parts.filter(|it| !replace(&mut self.seen_types[it.index()], true)));
            }
        }
    }
}
