//! Which globals and constants some globals need.

use super::strip::is_debug;
use crate::{
    Attachment, AttachmentKind, Body, GlobalId, MetadataItem, Module, Name, Op, TypeId, Value,
};

/// Metadata does not keep a global in the module, except in these attachments, which are invalid or
/// untrue without it.
const BINDING_KINDS: [&str; 3] = ["associated", "callees", "implicit.ref"];

/// A set of globals and constants.
pub(super) struct Values {
    globals: Vec<bool>,
    constants: Vec<bool>,
}

impl Values {
    pub(super) fn new(module: &Module) -> Self {
        let globals = vec![false; module.globals.len()];
        Self { globals, constants: vec![false; module.constants.len()] }
    }

    pub(super) fn has(&self, value: Value) -> bool {
        match value {
            Value::Global(id) => self.globals.get(id.index()) == Some(&true),
            Value::Constant(id) => self.constants.get(id.index()) == Some(&true),
            _ => false,
        }
    }

    /// Tells whether it is new. A value of another sort is passed over.
    pub(super) fn insert(&mut self, value: Value) -> bool {
        let slot = match value {
            Value::Global(id) => &mut self.globals[id.index()],
            Value::Constant(id) => &mut self.constants[id.index()],
            _ => return false,
        };
        !std::mem::replace(slot, true)
    }
}

impl Module {
    /// Those of these kinds of attachment that the module has a number for.
    pub(super) fn kinds_named(&self, names: &[&str]) -> Vec<AttachmentKind> {
        let index = |&name: &&str| self.metadata.kinds.get_index_of(&Name::from(name));
        names.iter().filter_map(index).map(|index| AttachmentKind(index as u32)).collect()
    }

    /// The roots and all that they lead to. Of a definition that is not `kept`, only what its
    /// declaration would have counts.
    pub(super) fn needed_by(&self, roots: &[GlobalId], kept: impl Fn(GlobalId) -> bool) -> Values {
        let mut search = Search {
            module: self,
            binding_kinds: self.kinds_named(&BINDING_KINDS),
            found: Values::new(self),
            seen_metadata: vec![false; self.metadata.len()],
            pending: Vec::new(),
        };
        roots.iter().for_each(|&id| search.add(id.into()));
        while let Some(value) = search.pending.pop() {
            match value {
                Value::Global(id) => search.global(id, kept(id)),
                Value::Metadata(id) => match self.metadata.get(id) {
                    MetadataItem::Value(value) => search.add(value),
                    MetadataItem::Node(node) if node.is_tuple() => {
                        node.links().for_each(|link| search.add(Value::Metadata(link)));
                    }
                    _ => {}
                },
                _ => self.constants.operands(value).iter().for_each(|&part| search.add(part)),
            }
        }
        search.found
    }
}

struct Search<'m> {
    module: &'m Module,
    binding_kinds: Vec<AttachmentKind>,
    found: Values,
    seen_metadata: Vec<bool>,
    pending: Vec<Value>,
}

impl Search<'_> {
    fn add(&mut self, value: Value) {
        let is_new = match value {
            Value::Metadata(id) => !std::mem::replace(&mut self.seen_metadata[id.index()], true),
            _ => self.found.insert(value),
        };
        self.pending.extend(is_new.then_some(value));
    }

    fn attachment(&mut self, attachment: Attachment) {
        if self.binding_kinds.contains(&attachment.kind) {
            self.add(Value::Metadata(attachment.node));
        }
    }

    fn global(&mut self, id: GlobalId, is_kept: bool) {
        let global = &self.module[id];
        let is_whole = is_kept || global.is_declaration();
        if is_whole || global.function().is_none() {
            global.attachments.iter().for_each(|&it| self.attachment(it));
        }
        if is_whole {
            global.operands().for_each(|operand| self.add(operand));
            global.body().into_iter().for_each(|body| self.body(body));
        }
    }

    fn body(&mut self, body: &Body) {
        body.attachments.iter().for_each(|&(_, it)| self.attachment(it));
        for id in body.instructions() {
            let (instruction, operands) = body.with_operands(id);
            let parameters = match (instruction.op, operands) {
                (Op::Debug(_), _) => continue,
                (Op::Call(call), &[Value::Global(callee), ..])
                    if is_debug(&self.module[callee].name) =>
                {
                    self.module.types.signature(call.function_type).map(|it| it.parameters)
                }
                _ => None,
            };
            // What a debug intrinsic takes as metadata it only describes, as a record does.
            let describes = |position: usize| {
                let parameter = || parameters?.get(position.checked_sub(1)?);
                parameter() == Some(&TypeId::METADATA)
            };
            for (position, &operand) in operands.iter().enumerate() {
                if !describes(position) {
                    self.module.metadata.plain(operand).into_iter().for_each(|it| self.add(it));
                }
            }
        }
    }
}
