//! Replaces the calls of intrinsics, and keeps their declarations in step.

use foldhash::{HashMap, HashSet};

use crate::error::{Result, unsupported};
use crate::{
    Builder, Call, GlobalId, InstructionId, Module, Name, Op, Rewrite, Type, TypeId, Value,
};

/// A call of an intrinsic, or `malloc` or `free`, with a builder before it.
pub(super) struct Site<'s, 'm> {
    pub(super) code: &'s mut Builder<'m>,
    pub(super) op: Op,
    /// The intrinsic, without `llvm.`.
    pub(super) name: &'s str,
    pub(super) arguments: &'s [Value],
    pub(super) result: TypeId,
    symbols: &'s mut Symbols,
}

#[derive(Default)]
struct Symbols {
    by_name: HashMap<Name, GlobalId>,
    called: HashSet<GlobalId>,
    still_called: HashSet<GlobalId>,
}

type Raise = fn(&mut Site<'_, '_>) -> Result<Rewrite>;

/// Shows `raise` each site. The declarations that are left with no call go.
pub(super) fn rewrite(module: &mut Module, raise: Raise) -> Result {
    let by_name = module.globals().map(|(id, global)| (global.name.clone(), id)).collect();
    let mut symbols = Symbols { by_name, ..Symbols::default() };
    module.rewrite(|code, id| visit(code, id, &mut symbols, raise))?;
    let unused = module.globals_where(|id, global| {
        let is_intrinsic = module.intrinsic(id.into()).is_some() && global.is_declaration();
        is_intrinsic && !symbols.still_called.contains(&id)
    });
    for id in unused {
        module.dropped.note_if(!symbols.called.contains(&id), "unused declaration of an intrinsic");
        module.remove(id);
    }
    Ok(())
}

fn visit(
    code: &mut Builder<'_>,
    id: InstructionId,
    symbols: &mut Symbols,
    raise: Raise,
) -> Result<Rewrite> {
    let (op, result) = (code.body[id].op, code.body[id].ty);
    let (callee, name, arguments) = match (op, code.body.operands(id)) {
        (Op::Malloc(_) | Op::Free, operands) => (None, "", operands),
        (Op::Call(_), &[Value::Global(callee), ref arguments @ ..])
            if let Some(name) = code.module.intrinsic(callee.into()) =>
        {
            (Some(callee), name, arguments)
        }
        _ => return Ok(Rewrite::Keep),
    };
    if op.is_terminator() {
        return Err(unsupported!("an intrinsic of 2.x cannot be invoked"));
    }
    let (name, arguments) = (&name.to_owned(), &arguments.to_vec());
    let first_new = code.body.instruction_count();
    let step = raise(&mut Site { code, op, name, arguments, result, symbols })?;
    symbols.called.extend(callee);
    match step {
        Rewrite::Keep => symbols.still_called.extend(callee),
        Rewrite::Replace(new @ Value::Instruction(made)) if made.index() >= first_new => {
            code.module.expect(code.type_of(new), result)?;
            // The new instruction takes over the name and attachments of the call.
            if let Some(name) = code.body.name(Value::Instruction(id)).map(<[u8]>::to_vec) {
                code.body.set_name(new, &name);
            }
            for attachment in code.body.attachments(id).collect::<Vec<_>>() {
                code.body.attach(made, attachment);
            }
        }
        Rewrite::Replace(value) => code.module.expect(code.type_of(value), result)?,
        Rewrite::Remove => code.module.expect(result, TypeId::VOID)?,
    }
    Ok(step)
}

impl Site<'_, '_> {
    pub(super) fn suffix_of(&self, value: Value) -> String {
        self.code.module.types.suffix(self.code.type_of(value))
    }

    /// Calls `llvm.name`. An intrinsic cannot return a struct with a name, so that is rebuilt.
    pub(super) fn call(
        &mut self,
        name: &str,
        returns: TypeId,
        arguments: &[Value],
    ) -> Result<Value> {
        if let Type::Struct { name: Some(_), fields, .. } = self.code.module.types[returns].clone()
        {
            let literal = self.code.module.types.structure(&fields);
            let (given, empty) =
                (self.call(name, literal, arguments)?, self.code.module.undef(returns));
            return (0..fields.len() as u32).map(Value::Index).try_fold(empty, |whole, index| {
                let field = self.code.add(Op::ExtractValue, &[given, index])?;
                self.code.add(Op::InsertValue, &[whole, field, index])
            });
        }
        let (ty, name) =
            (self.code.function_type(returns, arguments), Name::from(&*format!("llvm.{name}")));
        let module = &mut *self.code.module;
        let known =
            self.symbols.by_name.get(&name).copied().filter(|&id| module[id].value_type == ty);
        let callee = known.unwrap_or_else(|| module.add_function(name.clone(), ty));
        self.symbols.by_name.insert(name, callee);
        self.symbols.still_called.insert(callee);
        self.code.call(callee, arguments)
    }

    /// Calls a function of the C library, which the module may have declared in its own way.
    pub(super) fn call_library(
        &mut self,
        name: &str,
        returns: TypeId,
        arguments: &[Value],
    ) -> Result<Value> {
        let ty = self.code.function_type(returns, arguments);
        let module = &mut *self.code.module;
        let function = *self
            .symbols
            .by_name
            .entry(name.into())
            .or_insert_with(|| module.add_function(name, ty));
        let callee = self.code.pointing_to(function.into(), ty)?;
        self.code.add(Op::Call(Call::new(ty)), &[&[callee], arguments].concat())
    }

    pub(super) fn int32(&mut self, value: i64) -> Value {
        self.code.module.integer(TypeId::I32, value)
    }

    pub(super) fn no(&mut self) -> Value {
        self.code.module.integer(TypeId::I1, 0)
    }
}
