//! Calls, exception pads, debug records and locations.

use opcodec::View;
use opcodec_bitcode::records::{
    self, Argument, Arguments, BundleInput, CallFlags, DebugVariable, FunctionRecord, Nullable,
    Signature, TypedValue, ValueId,
};

use super::{Resolver, unknown_record};
use crate::error::{Result, ensure};
use crate::{
    AttributeKind, Call, CallKind, CallingConvention, Constant, DebugKind, Flags, Location, Op,
    Slot, Type, TypeId, Value,
};

#[inline]
pub(super) fn kind_of(flags: CallFlags) -> CallKind {
    match flags {
        CallFlags { no_tail: true, .. } => CallKind::NoTail,
        CallFlags { must_tail: true, .. } => CallKind::MustTail,
        CallFlags { tail: true, .. } => CallKind::Tail,
        _ => CallKind::Plain,
    }
}

/// The argument whose `elementtype` an intrinsic once took from its pointer.
fn element_argument(intrinsic: &str) -> Option<Slot> {
    const FIRST: [&str; 6] = [
        "preserve.array.access.index",
        "preserve.struct.access.index",
        "aarch64.ldaxr",
        "aarch64.ldxr",
        "arm.ldaex",
        "arm.ldrex",
    ];
    const SECOND: [&str; 4] = ["aarch64.stlxr", "aarch64.stxr", "arm.stlex", "arm.strex"];
    let is_it =
        |name: &&str| intrinsic.strip_prefix(name).is_some_and(|rest| rest.starts_with('.'));
    FIRST.iter().any(is_it).then_some(Slot(1)).or(SECOND.iter().any(is_it).then_some(Slot(2)))
}

impl Resolver<'_> {
    #[inline(always)]
    pub(super) fn call<'r>(
        &mut self,
        attributes: Nullable<u32>,
        convention: CallingConvention,
        function_type: Option<records::TypeId>,
        callee: TypedValue,
        arguments: &View<'r, Arguments<'r>, Signature>,
    ) -> Result<Call> {
        let arguments = arguments.get();
        let pointer = self.push_typed(callee)?;
        let function_type = self.stated_or_pointee(function_type, pointer)?;
        for (index, argument) in arguments.fixed.iter().enumerate() {
            match argument {
                Argument::Value(id) if let Some(&known) = self.values.get(id.0 as usize) => {
                    self.code.push(known);
                }
                Argument::Value(id) => {
                    let parameter = self.module.types[function_type].parts().nth(index + 1);
                    self.push(id, parameter.unwrap_or(TypeId::VOID));
                }
                Argument::Metadata(id) => self.push_metadata(id)?,
                Argument::Label(block) => self.code.push_block(block)?,
            }
        }
        if let Some(variadic) = arguments.variadic {
            self.push_all(variadic)?;
        }
        let list = self.attributes(attributes)?;
        let mut attributes = list.id;
        if self.module.types.has_typed_pointers {
            let implied = self.element_types()?;
            if list.lacks_types || !implied.is_empty() {
                let types = self.code.operand_types[1..].to_vec();
                attributes = self.with_types(list.id, &types, &implied)?;
            }
        }
        Ok(Call { function_type, attributes, convention, kind: CallKind::Plain })
    }

    /// The arguments of the call so far that need an `elementtype` once pointers are opaque.
    fn element_types(&mut self) -> Result<Vec<(Slot, AttributeKind)>> {
        let callee = self.code.pushed()[0];
        let typed = |slot| (slot, AttributeKind::ElementType);
        let Some(Constant::InlineAsm(asm)) = self.module.constants.get(callee) else {
            let slot = self.module.intrinsic(callee).and_then(element_argument);
            return Ok(Vec::from_iter(slot.map(typed)));
        };
        let indirect = (1..).zip(asm.indirect_arguments()).filter(|&(_, is_indirect)| is_indirect);
        let implied = indirect.map(|(slot, _)| typed(Slot(slot))).collect();
        self.spend(asm.constraints.len() / 8).map(|()| implied)
    }

    fn push_token(&mut self, id: ValueId) {
        let token = self.module.types.add(Type::Token);
        self.push(id, token);
    }

    pub(super) fn push_blocks(
        &mut self,
        blocks: impl IntoIterator<Item = records::BlockId>,
    ) -> Result {
        blocks.into_iter().try_for_each(|block| self.code.push_block(block))
    }

    pub(super) fn control_instruction(&mut self, record: &FunctionRecord<'_>) -> Result {
        use FunctionRecord as R;
        let op = match *record {
            R::Invoke {
                attributes,
                flags,
                normal,
                unwind,
                function_type,
                callee,
                ref arguments,
            } => {
                let call =
                    self.call(attributes, flags.convention, function_type, callee, arguments)?;
                self.push_blocks([normal, unwind])?;
                Op::Call(Call { kind: CallKind::Invoke, ..call })
            }
            R::CallBranch {
                attributes,
                flags,
                default,
                indirect,
                function_type,
                callee,
                ref arguments,
            } => {
                ensure!(arguments.get().variadic.is_none(), "callbr cannot be variadic");
                let call =
                    self.call(attributes, flags.convention, function_type, callee, arguments)?;
                self.push_blocks([default].into_iter().chain(indirect))?;
                Op::Call(Call { kind: CallKind::Branch, ..call })
            }
            R::CleanupReturn { pad, unwind, .. } => {
                self.push_token(pad);
                self.push_blocks(unwind).map(|()| Op::CleanupReturn)?
            }
            R::CatchReturn { pad, target, .. } => {
                self.push_token(pad);
                self.push_blocks([target]).map(|()| Op::CatchReturn)?
            }
            R::CatchPad { parent, arguments, .. } => {
                self.push_token(parent);
                self.push_all(arguments).map(|()| Op::CatchPad)?
            }
            R::CleanupPad { parent, arguments, .. } => {
                self.push_token(parent);
                self.push_all(arguments).map(|()| Op::CleanupPad)?
            }
            R::CatchSwitch { parent, handlers, unwind, .. } => {
                self.push_token(parent);
                self.push_blocks(handlers.iter().chain(unwind))?;
                Op::CatchSwitch { unwinds: unwind.is_some() }
            }
            R::OperandBundle { tag, inputs } => {
                inputs.iter().try_for_each(|input| match input {
                    BundleInput::Value(value) => self.push_typed(value).map(drop),
                    BundleInput::Metadata(id) => self.push_metadata(id),
                })?;
                return self.append(Op::Bundle(tag)).map(drop);
            }
            _ => return self.debug_record(record),
        };
        self.define_rare(op, Flags::NONE)
    }

    fn push_nodes(&mut self, nodes: &[records::MetadataId]) -> Result {
        for &node in nodes {
            let node = self.node(node)?;
            self.code.push((Value::Metadata(node), TypeId::METADATA));
        }
        Ok(())
    }

    fn push_variable(&mut self, it: DebugVariable) -> Result {
        self.push_nodes(&[it.location, it.variable, it.expression])
    }

    pub(super) fn debug_record(&mut self, record: &FunctionRecord<'_>) -> Result {
        use FunctionRecord as R;
        let mut simple = |variable, value, kind| {
            self.push_variable(variable).and_then(|()| self.push_metadata(value)).map(|()| kind)
        };
        let kind = match *record {
            R::DebugValue { variable, value, .. } => simple(variable, value, DebugKind::Value)?,
            R::DebugDeclare { variable, address, .. } => {
                simple(variable, address, DebugKind::Declare)?
            }
            R::DebugDeclareValue { variable, value, .. } => {
                simple(variable, value, DebugKind::DeclareValue)?
            }
            R::DebugAssign { variable, value, assign_id, address_expression, address, .. } => {
                simple(variable, value, DebugKind::Assign)?;
                self.push_nodes(&[assign_id, address_expression])?;
                self.push_metadata(address).map(|()| DebugKind::Assign)?
            }
            R::DebugSimpleValue { variable, value, .. } => {
                self.push_variable(variable)?;
                self.push_typed(value).map(|_| DebugKind::Value)?
            }
            R::DebugLabel { location, label, .. } => {
                self.push_nodes(&[location, label]).map(|()| DebugKind::Label)?
            }
            _ => return Err(unknown_record()),
        };
        self.code.add_debug_record(kind)
    }

    #[inline]
    pub(super) fn locate(&mut self, record: &FunctionRecord<'_>) -> Result {
        if let FunctionRecord::DebugLocation {
            line,
            column,
            scope,
            inlined_at,
            is_implicit,
            atom_group,
            atom_rank,
            ..
        } = *record
        {
            let [scope, inlined_at] =
                [scope, inlined_at].map(|link| link.id().map(|id| self.node(id)).transpose());
            self.code.location = Some(Location {
                line,
                // LLVM, too, takes a column past 16 bits for an unknown one.
                column: column.try_into().unwrap_or(0),
                scope: scope?,
                inlined_at: inlined_at?,
                is_implicit: is_implicit.unwrap_or(false),
                atom_group: atom_group.unwrap_or(0),
                atom_rank: atom_rank.unwrap_or(0),
            });
        }
        let last = self.code.last()?;
        if let Some(location) = self.code.location {
            self.code.body.set_location(last, location);
        }
        Ok(())
    }
}
