//! Gives every value a type of 3.0, and adds the casts that typed pointers need.
//!
//! A global, an `alloca` and a `getelementptr` point to what they hold. All other pointers that were
//! opaque are `i8*`, and are cast where memory is reached or a function is called through them.

mod constants;
mod operations;
mod types;

use foldhash::HashMap;

use self::types::TypeMap;
use super::record_at;
use super::verdicts::Verdicts;
use crate::error::Result;
use crate::walk::Walk;
use crate::{
    BlockId, Builder, Constants, Expression, GlobalId, GlobalKind, Instruction, InstructionId,
    MetadataId, MetadataItem, Module, Op, Rewrite, Type, TypeId, Types, Value,
};

struct Retyping {
    types: TypeMap,
    /// The constants as they were, and what each that is used has become.
    constants: Constants,
    translated: Vec<Option<Value>>,
    walk: Walk,
    casts: HashMap<(Value, TypeId), Value>,
    /// The old value type and pointer type of each global.
    globals: Vec<(TypeId, TypeId)>,
    nodes: Walk,
}

pub(super) fn retype(module: &mut Module, verdicts: &mut Verdicts<'_>) -> Result {
    let ids = module.global_ids();
    let constants = std::mem::take(&mut module.constants);
    let mut retyping = Retyping {
        translated: vec![None; constants.len()],
        constants,
        globals: module.globals.iter().map(|global| (global.value_type, global.ty)).collect(),
        types: TypeMap::new(module),
        walk: Walk::default(),
        casts: HashMap::default(),
        nodes: Walk::default(),
    };
    // A declaration that 3.0 cannot have is refused where it is used, or else at the end.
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
    Ok(())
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
            GlobalKind::Function(_) => self.signature(module, value_type, module[id].attributes)?,
            _ => self.types.get(value_type)?,
        };
        if module[id].name == "main" && !self.types.old.has_typed_pointers {
            let ty = module[id].value_type;
            module[id].value_type = usual_main(&mut module.types, ty);
        }
        module[id].ty = self.pointer(module, pointer, module[id].value_type)?;
        Ok(())
    }

    fn define(&mut self, module: &mut Module, id: GlobalId) -> Result {
        let needed = match module[id].kind {
            GlobalKind::Variable(_) => module[id].value_type,
            GlobalKind::Alias(_) => module[id].ty,
            _ => module.types.pointer(),
        };
        if let Some(old) = module[id].operands().next() {
            let new = self.value(module, old)?;
            let is_personality = module[id].function().is_some();
            let new = if is_personality && self.types.old.has_typed_pointers {
                new
            } else {
                self.cast(module, new, needed)
            };
            module[id].operands_mut().for_each(|operand| *operand = new);
        }
        Ok(())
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
                MetadataItem::Node(node) => {
                    module
                        .dropped
                        .note_if(node.is_tuple() && node.is_distinct(), "distinct on metadata");
                }
                MetadataItem::String(_) => {}
            }
        }
    }

    /// A value can be used before it is defined, so all get their types before any is cast.
    fn body(&mut self, code: &mut Builder<'_>, verdicts: &mut Verdicts<'_>) -> Result {
        let old_results: Vec<_> = (0..code.body.instruction_count())
            .map(|index| code.body[InstructionId::at(index)].ty)
            .collect();
        let old_function = self.globals[code.function.index()].0;
        let mut needs = vec![Vec::new(); old_results.len()];
        let mut incoming: HashMap<BlockId, Vec<(InstructionId, usize)>> = HashMap::default();
        let mut give_types = |code: &mut Builder<'_>, id| {
            let Instruction { op, flags, .. } = code.body[id];
            let mut it = Expression { op, flags, operands: code.body.operands(id).into() };
            let old_type = |&operand: &Value| match operand {
                Value::Instruction(id) => old_results[id.index()],
                Value::Argument(index) => {
                    let signature = self.types.old.signature(old_function);
                    let ty = signature.and_then(|it| it.parameters.get(index as usize));
                    ty.copied().unwrap_or(TypeId::VOID)
                }
                _ => self.old_type(operand, code.module),
            };
            let old_types: Vec<_> = it.operands.iter().map(old_type).collect();
            for (position, operand) in it.operands.iter_mut().enumerate() {
                *operand = self.value(code.module, *operand)?;
                if let (Op::Phi(_), Value::Block(origin)) = (op, *operand) {
                    incoming.entry(origin).or_default().push((id, position - 1));
                }
            }
            let scopes = code.location.iter().flat_map(|it| [it.scope, it.inlined_at]).flatten();
            for node in code.body.attachments(id).map(|it| it.node).chain(scopes) {
                self.metadata(code.module, node)?;
            }
            let (ty, needed) =
                self.plan(code.module, &mut it, old_results[id.index()], &old_types)?;
            code.body.operands_mut(id).copy_from_slice(&it.operands);
            let instruction = &mut code.body[id];
            (instruction.op, instruction.ty, instruction.flags) = (it.op, ty, it.flags);
            needs[id.index()] = needed;
            Ok(())
        };
        code.rewrite(|code, id| {
            let outcome = give_types(code, id);
            record_at(verdicts, code, id, outcome).map(|()| Rewrite::Keep)
        })?;
        if verdicts.has_refusals() {
            return Ok(());
        }

        // A block's casts are shared, which also keeps a `phi`'s entries for one block equal.
        let mut casts = HashMap::default();
        code.rewrite(|code, id| {
            let mut uses: Vec<_> =
                (0..needs[id.index()].len()).map(|position| (id, position)).collect();
            match code.body[id].op {
                Op::Phi(_) => uses.clear(),
                op if op.is_terminator() => {
                    uses.extend(incoming.remove(&code.block).unwrap_or_default())
                }
                _ => {}
            }
            for (user, position) in uses {
                let Some(to) = needs[user.index()][position] else { continue };
                let value = code.body.operands(user)[position];
                let from = code.type_of(value);
                code.body.operands_mut(user)[position] = match casts.get(&(code.block, value, to)) {
                    _ if from == to => value,
                    Some(&cast) => cast,
                    None if value.is_constant() => self.cast(code.module, value, to),
                    None => {
                        let cast = code.cast(Self::conversion(code.module, from, to), value, to)?;
                        *casts.entry((code.block, value, to)).or_insert(cast)
                    }
                };
            }
            Ok(Rewrite::Keep)
        })
    }
}
