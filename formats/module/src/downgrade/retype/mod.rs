//! Gives every value a type of the release, and adds the casts that typed pointers need.
//!
//! A global, an `alloca` and a `getelementptr` point to what they hold, and a parameter to what
//! [`Pointees`] says. All other pointers that were opaque are `i8*`, and are cast where they are used.

mod body;
mod constants;
mod operations;
mod types;

use foldhash::HashMap;

use self::types::TypeMap;
use super::pointees::Pointees;
use super::verdicts::Verdicts;
use crate::error::Result;
use crate::release::{Feature, Release};
use crate::walk::Walk;
use crate::{
    AttributesId, Constants, GlobalId, GlobalKind, MetadataId, MetadataItem, Module, Type, TypeId,
    Types, Value,
};

/// A call's old function type, its attributes, and its callee if that has the same type.
type CallKey = (TypeId, Option<AttributesId>, Option<GlobalId>);

struct Retyping {
    release: Release,
    types: TypeMap,
    /// The plain pointer among the old types.
    old_pointer: TypeId,
    pointees: Pointees,
    signatures: HashMap<CallKey, TypeId>,
    /// The constants as they were, and what each that is used has become.
    constants: Constants,
    translated: Vec<Option<Value>>,
    walk: Walk,
    casts: HashMap<(Value, TypeId), Value>,
    /// The old value type and pointer type of each global.
    globals: Vec<(TypeId, TypeId)>,
    nodes: Walk,
}

/// Gives the new type for each old one.
pub(super) fn retype(
    module: &mut Module,
    pointees: Pointees,
    verdicts: &mut Verdicts<'_>,
) -> Result<Vec<TypeId>> {
    let ids = module.global_ids();
    let constants = std::mem::take(&mut module.constants);
    let mut retyping = Retyping {
        release: verdicts.release,
        old_pointer: module.types.pointer(),
        pointees,
        signatures: HashMap::default(),
        translated: vec![None; constants.len()],
        constants,
        globals: module.globals.iter().map(|global| (global.value_type, global.ty)).collect(),
        types: TypeMap::new(module, verdicts.release),
        walk: Walk::default(),
        casts: HashMap::default(),
        nodes: Walk::default(),
    };
    // A declaration that the release cannot have is refused where it is used, or else at the end.
    let declared: Vec<_> = ids.iter().map(|&id| retyping.declare(module, id)).collect();
    for (&id, declared) in ids.iter().zip(&declared) {
        let label = module.label(id);
        if !module[id].is_declaration() {
            verdicts.record_in(&label, declared.clone())?;
        }
        verdicts.record_in(&label, retyping.define(module, id))?;
        if module[id].body().is_some() {
            let outcome = retyping.body(&mut module.build(id)?, verdicts);
            verdicts.record(outcome)?;
        }
    }
    for (&id, declared) in ids.iter().zip(declared) {
        verdicts.record_in(&module.label(id), declared)?;
    }
    for (name, nodes) in module.metadata.named.clone() {
        for node in nodes {
            let outcome = retyping.metadata(module, node);
            verdicts.record(outcome.map_err(|error| error.about(format_args!("!{name}"))))?;
        }
    }
    Ok(retyping.types.new)
}

/// The type of `main` with `i8**` for `argv` and `envp`, without which `lli` does not run it.
fn usual_main(types: &mut Types, ty: TypeId) -> TypeId {
    let mut main = types[ty].clone();
    let Type::Function { parameters, .. } = &mut main else { return ty };
    let string = types.pointer_to(TypeId::I8, 0);
    for parameter in parameters.iter_mut().skip(1).filter(|it| **it == string) {
        *parameter = types.pointer_to(string, 0);
    }
    types.add(main)
}

impl Retyping {
    /// The type that a constant, global, block or metadata had.
    fn old_type(&self, value: Value, module: &Module) -> TypeId {
        match value {
            Value::Constant(id) => self.constants.type_of(id),
            Value::Global(id) => self.globals[id.index()].1,
            _ => module.constant_type(value),
        }
    }

    fn declare(&mut self, module: &mut Module, id: GlobalId) -> Result {
        let (value_type, pointer) = self.globals[id.index()];
        if let Some(signature) = self.types.old.signature(value_type) {
            self.check_pointers(module, module[id].attributes, signature.parameters)?;
        }
        module[id].value_type = match module[id].kind {
            GlobalKind::Function(_) => {
                self.signature(module, value_type, module[id].attributes, Some(id))?
            }
            _ => self.types.get(value_type)?,
        };
        if module[id].name == "main"
            && module.types.has_typed_pointers
            && !self.types.old.has_typed_pointers
        {
            let ty = module[id].value_type;
            module[id].value_type = usual_main(&mut module.types, ty);
        }
        module[id].ty = self.pointer(module, pointer, module[id].value_type)?;
        Ok(())
    }

    fn define(&mut self, module: &mut Module, id: GlobalId) -> Result {
        let was_typed = self.types.old.has_typed_pointers;
        let mut operands: Vec<_> = module[id].operands().collect();
        for operand in &mut operands {
            let (old, new) = (self.old_type(*operand, module), self.value(module, *operand)?);
            let needed = match module[id].kind {
                GlobalKind::Variable(_) => module[id].value_type,
                GlobalKind::Alias(_) => module[id].ty,
                GlobalKind::IFunc(_) if !was_typed => {
                    let resolver = module.types.function(module[id].ty, &[]);
                    self.pointer(module, old, resolver)?
                }
                _ => self.types.get(old)?,
            };
            *operand = self.cast(module, new, needed);
        }
        module[id].operands_mut().zip(operands).for_each(|(old, new)| *old = new);
        module[id].attachments.clone().into_iter().try_for_each(|it| self.metadata(module, it.node))
    }

    /// Gives the values in a node, and in all that it leads to, their new ids.
    fn metadata(&mut self, module: &mut Module, root: MetadataId) -> Result {
        self.nodes.start(root.index());
        loop {
            let node = |index| module.metadata.node(MetadataId::at(index));
            let links = |index| node(index).into_iter().flat_map(|it| it.links());
            let Some(index) = self.nodes.next(|it| links(it).map(MetadataId::index)) else {
                return Ok(());
            };
            match module.metadata.get(MetadataId::at(index)) {
                MetadataItem::Value(old) => {
                    let new = self.value(module, old)?;
                    module.metadata.set_value(MetadataId::at(index), new);
                }
                MetadataItem::Node(node) if self.release.lacks(Feature::MetadataNodes) => {
                    module
                        .dropped
                        .note_if(node.is_tuple() && node.is_distinct(), "distinct on metadata");
                }
                _ => {}
            }
        }
    }
}
