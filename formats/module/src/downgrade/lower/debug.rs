//! Debug records, and the calls of `llvm.dbg.*` that stood for them up to 18.

use super::Lowering;
use crate::error::{Result, invalid};
use crate::metadata::LOCATION;
use crate::release::Feature;
use crate::typing::wrong_operands;
use crate::{
    Call, DebugKind, Field, InstructionId, Location, Metadata, Op, Rewrite, TypeId, Value,
};

const LOST: &str = "debug record";

/// The place in the source that a node stands for.
fn location_of(metadata: &Metadata, node: Value) -> Option<Location> {
    let Value::Metadata(id) = node else { return None };
    let node = metadata.node(id).filter(|it| it.code == LOCATION)?;
    let mut fields = node.fields().skip(1);
    match [(); 4].map(|()| fields.next()) {
        [
            Some(Field::Number(line)),
            Some(Field::Number(column)),
            Some(Field::Link(scope)),
            Some(Field::Link(inlined_at)),
        ] => {
            let (line, column) = (line as u32, column.try_into().unwrap_or(0));
            Some(Location { line, column, scope, inlined_at, ..Location::default() })
        }
        _ => None,
    }
}

impl Lowering<'_, '_, '_> {
    pub(super) fn debug_record(&mut self, id: InstructionId, kind: DebugKind) -> Result<Rewrite> {
        let operands = self.code.body.operands(id).to_vec();
        let (name, mut arguments) = match (kind, &*operands) {
            (DebugKind::DeclareValue, _) => return Ok(self.drop_hint(LOST)),
            (DebugKind::Label, &[_, label]) => ("dbg.label", vec![label]),
            (_, &[_, variable, expression, value, ref assignment @ ..]) => {
                let name = match kind {
                    DebugKind::Declare => "dbg.declare",
                    DebugKind::Assign => "dbg.assign",
                    _ => "dbg.value",
                };
                // A record has the expression of its address first, and a call has it last.
                let assignment = assignment.iter().take(1).chain(assignment.iter().skip(1).rev());
                (
                    name,
                    [value, variable, expression].into_iter().chain(assignment.copied()).collect(),
                )
            }
            _ => return Err(wrong_operands()),
        };
        if self.lacks(Feature::DebugRecords) {
            let location = location_of(&self.code.module.metadata, operands[0]);
            self.code.location = Some(location.ok_or_else(|| invalid!("its location is none"))?);
            return self.debug_call(name, arguments);
        }
        if !self.fit_location(name, &mut arguments) {
            return Ok(self.drop_hint(LOST));
        }
        if kind != DebugKind::Label {
            self.code.body.operands_mut(id)[3] = arguments[0];
        }
        Ok(Rewrite::Keep)
    }

    /// A variable whose place the release cannot say is marked as unknown, so that it does not keep
    /// an earlier one. It gives false if the record must go.
    fn fit_location(&mut self, name: &str, arguments: &mut [Value]) -> bool {
        let is_lost = |it: &Value| matches!(it, Value::Metadata(id) if self.shared.lost_expressions.contains(id));
        let is_list = self.code.body.argument_list(arguments[0]).is_some();
        if !(arguments.iter().any(is_lost) || is_list && self.lacks(Feature::ArgumentLists)) {
            return true;
        }
        let has_value =
            name == "dbg.value" || name == "dbg.assign" && !arguments.last().is_some_and(is_lost);
        self.code.module.dropped.note_if(has_value, "debug information of a variable's place");
        arguments[0] = self.code.module.undef(TypeId::I1);
        has_value
    }

    /// Adds a call of `llvm.{name}` with today's `arguments`, in place of the current instruction.
    pub(super) fn debug_call(
        &mut self,
        mut name: &'static str,
        mut arguments: Vec<Value>,
    ) -> Result<Rewrite> {
        let release = self.verdicts.release;
        if name == "dbg.assign" && !release.has_intrinsic(name) {
            name = "dbg.value";
            arguments.truncate(3);
        }
        if arguments.is_empty()
            || !release.has_intrinsic(name)
            || !self.fit_location(name, &mut arguments)
        {
            return Ok(self.drop_hint(LOST));
        }
        let mut parameters = vec![TypeId::METADATA; arguments.len()];
        // In 5, an offset follows the value.
        if name == "dbg.value" && release.integer_parameters(name).contains(&Some(64)) {
            parameters.insert(1, TypeId::I64);
            arguments.insert(1, self.integer(TypeId::I64, 0));
        }
        let ty = self.code.module.types.function(TypeId::VOID, &parameters);
        let function = self.declaration(name, ty, None)?.ok_or_else(wrong_operands)?;
        arguments.insert(0, function.into());
        self.code.add(Op::Call(Call::new(ty)), &arguments).map(|_| Rewrite::Remove)
    }
}
