//! The instructions of one function, with their new types and the casts between them.

use foldhash::HashMap;

use super::Retyping;
use super::operations::Operation;
use crate::downgrade::record_at;
use crate::downgrade::verdicts::Verdicts;
use crate::error::Result;
use crate::{BlockId, Builder, Flags, Instruction, InstructionId, Op, Rewrite, TypeId, Value};

/// What the operands of a body's instructions need.
#[derive(Default)]
struct Needs {
    /// For each instruction, where its operands' part of `types` starts.
    starts: Vec<u32>,
    types: Vec<Option<TypeId>>,
    /// For each block, each `phi` that takes a value from it, with the position of that.
    incoming: HashMap<BlockId, Vec<(InstructionId, usize)>>,
}

impl Needs {
    /// The type that an operand must be cast to, if it has another.
    #[inline]
    fn cast(
        &self,
        code: &Builder<'_>,
        user: InstructionId,
        position: usize,
    ) -> Option<(Value, TypeId)> {
        let to = self.types[self.starts[user.index()] as usize + position]?;
        let value = code.body.operands(user)[position];
        (code.type_of(value) != to).then_some((value, to))
    }
}

impl Retyping {
    /// A value can be used before it is defined, so all get their types before any is cast.
    pub(super) fn body(&mut self, code: &mut Builder<'_>, verdicts: &mut Verdicts<'_>) -> Result {
        let needs = self.give_types(code, verdicts)?;
        if verdicts.has_refusals() || !code.module.types.has_typed_pointers {
            return Ok(());
        }
        self.add_casts(code, needs)
    }

    fn give_types(&mut self, code: &mut Builder<'_>, verdicts: &mut Verdicts<'_>) -> Result<Needs> {
        let all = (0..code.body.instruction_count()).map(InstructionId::at);
        let old_results: Vec<_> = all.clone().map(|id| code.body[id].ty).collect();
        let old_parameters: Vec<_> =
            self.types.old[self.globals[code.function.index()].0].parts().skip(1).collect();
        let lists = all.filter(|&id| matches!(code.body[id].op, Op::ArgList));
        let order: Vec<_> = code.body.instructions().chain(lists).collect();
        let mut needs = Needs { starts: vec![0; old_results.len()], ..Needs::default() };
        let mut old_types = Vec::new();
        for id in order {
            old_types.clear();
            old_types.extend(code.body.operands(id).iter().map(|&operand| match operand {
                Value::Instruction(id) => old_results[id.index()],
                Value::Argument(index) => {
                    old_parameters.get(index as usize).copied().unwrap_or(TypeId::VOID)
                }
                _ => self.old_type(operand, code.module),
            }));
            let outcome = self.instruction(code, id, &old_types, &mut needs);
            record_at(verdicts, code, id, outcome)?;
        }
        let attached = code.body.attachments.iter().map(|(_, it)| it.node);
        let located = code
            .body
            .notes
            .iter()
            .flat_map(|it| &it.locations)
            .flat_map(|it| [it.scope, it.inlined_at]);
        let outcome =
            attached.chain(located.flatten()).try_for_each(|node| self.metadata(code.module, node));
        verdicts.record_in(&code.module.label(code.function), outcome)?;
        Ok(needs)
    }

    #[inline]
    fn instruction(
        &mut self,
        code: &mut Builder<'_>,
        id: InstructionId,
        old_types: &[TypeId],
        needs: &mut Needs,
    ) -> Result {
        let (Instruction { mut op, mut flags, ty: old, .. }, start) =
            (code.body[id], needs.types.len());
        needs.starts[id.index()] = start as u32;
        needs.types.resize(start + old_types.len(), None);
        let operands = code.body.operands_mut(id);
        for (position, operand) in operands.iter_mut().enumerate() {
            *operand = self.value(code.module, *operand)?;
            if let (Op::Phi(_), Value::Block(origin)) = (op, *operand)
                && self.types.old.address_space(self.types.old.scalar(old)).is_some()
            {
                needs.incoming.entry(origin).or_default().push((id, position - 1));
            }
        }
        let operation = Operation {
            op: &mut op,
            flags: &mut flags,
            operands,
            needs: &mut needs.types[start..],
        };
        let ty = self.plan(code.module, operation, old, old_types)?;
        let instruction = &mut code.body[id];
        (instruction.op, instruction.ty, instruction.flags) = (op, ty, flags);
        Ok(())
    }

    fn add_casts(&mut self, code: &mut Builder<'_>, mut needs: Needs) -> Result {
        // A block's casts are shared, which also keeps a `phi`'s entries for one block equal.
        let mut casts = HashMap::default();
        let (mut bundles, mut early) = (Vec::new(), Vec::new());
        code.rewrite(|code, id| {
            let op = code.body[id].op;
            if let Op::Bundle(_) = op {
                bundles.push(id);
                return Ok(Rewrite::Remove);
            }
            let count = if matches!(op, Op::Phi(_)) { 0 } else { code.body.operands(id).len() };
            let incoming = op.is_terminator().then(|| needs.incoming.remove(&code.block)).flatten();
            for (user, position) in
                (0..count).map(|it| (id, it)).chain(incoming.into_iter().flatten())
            {
                let Some((value, to)) = needs.cast(code, user, position) else { continue };
                let opcode = Self::conversion(code.module, code.type_of(value), to);
                code.body.operands_mut(user)[position] = match casts.get(&(code.block, value, to)) {
                    Some(&cast) => cast,
                    None if value.is_constant() => self.cast(code.module, value, to),
                    None => {
                        let cast = code.create(Op::Cast { opcode, to }, Flags::NONE, &[value])?;
                        match op {
                            Op::CatchSwitch { .. } => early.push((value, cast)),
                            _ => code.body.append(code.block, cast),
                        }
                        *casts.entry((code.block, value, to)).or_insert(Value::Instruction(cast))
                    }
                };
            }
            bundles.drain(..).for_each(|bundle| code.body.append(code.block, bundle));
            Ok(Rewrite::Keep)
        })?;
        // Only a `phi` can stand before a `catchswitch`, so these follow what they cast.
        for (value, cast) in early {
            let after = if let Value::Instruction(id) = value { Some(id) } else { None };
            code.body.insert(BlockId::ENTRY, after, cast);
        }
        Ok(())
    }
}
