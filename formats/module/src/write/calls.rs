//! The records of calls, exception pads and debug records.

use opcodec::{List, View};
use opcodec_bitcode::records::{
    self, Argument, Arguments, BundleInput, CallFlags, DebugVariable, FunctionRecord as R,
    InvokeFlags,
};

use super::Emitter;
use super::instructions::{block, blocks};
use crate::error::{Result, unsupported};
use crate::release::Feature;
use crate::typing::wrong_operands;
use crate::{Call, CallKind, DebugKind, Flags, Op, TypeId, Value};

impl Emitter<'_> {
    pub(super) fn as_metadata(&self, value: Value) -> Result<records::MetadataId> {
        if let Value::Metadata(id) = value {
            return Ok(self.ids.metadata(id));
        }
        let index = self.scratch.locals.get_index_of(&value).ok_or_else(wrong_operands)?;
        Ok(records::MetadataId((self.ids.nodes.len() + index) as u32))
    }

    pub(super) fn call(&mut self, call: Call, flags: Flags, operands: &[Value]) -> Result {
        let module = self.module;
        let (&callee, rest) = operands.split_first().ok_or_else(wrong_operands)?;
        let (given, targets) = rest.split_at(module.argument_count(call, rest.len()));
        let parameters =
            module.types.signature(call.function_type).ok_or_else(wrong_operands)?.parameters;
        let mut fixed = std::mem::take(&mut self.scratch.arguments);
        fixed.clear();
        for (&parameter, &argument) in parameters.iter().zip(given) {
            fixed.push(match parameter {
                TypeId::METADATA => Argument::Metadata(self.as_metadata(argument)?),
                TypeId::LABEL => Argument::Label(block(argument)?),
                _ => Argument::Value(self.ids.value(argument)?),
            });
        }
        self.with_typed(&given[fixed.len()..], |this, extra| {
            let arguments = Arguments {
                fixed: List::new(&fixed),
                variadic: (!extra.is_empty()).then_some(extra),
            };
            this.call_record(call, flags, this.typed(callee)?, &arguments, targets)
        })?;
        self.scratch.arguments = fixed;
        Ok(())
    }

    #[inline]
    fn call_record<'r>(
        &mut self,
        call: Call,
        flags: Flags,
        callee: records::TypedValue,
        arguments: &'r Arguments<'r>,
        targets: &[Value],
    ) -> Result {
        let (attributes, fast_math) = (self.ids.attributes(call.attributes), self.fast_math(flags));
        let (convention, explicit_type) = (call.convention, self.has(Feature::ExplicitTypes));
        let function_type = explicit_type.then(|| self.ids.ty(call.function_type));
        let flags = CallFlags {
            tail: matches!(call.kind, CallKind::Tail | CallKind::MustTail),
            convention,
            must_tail: call.kind == CallKind::MustTail,
            explicit_type,
            no_tail: call.kind == CallKind::NoTail,
            has_fast_math: fast_math.is_some() && targets.is_empty(),
        };
        let (fixed, arguments) = (&arguments.fixed, View::new(arguments));
        match (call.kind, targets) {
            (CallKind::Invoke, &[normal, unwind]) => {
                let flags = InvokeFlags { convention, explicit_type };
                let (normal, unwind) = (block(normal)?, block(unwind)?);
                self.plain(R::Invoke {
                    attributes,
                    flags,
                    normal,
                    unwind,
                    function_type,
                    callee,
                    arguments,
                })
            }
            (CallKind::Branch, &[default, ref indirect @ ..]) => {
                let (default, indirect) = (block(default)?, blocks(indirect)?);
                let fixed: Vec<_> = fixed.iter().collect();
                let arguments = &Arguments { fixed: List::new(&fixed), ..Arguments::default() };
                self.plain(R::CallBranch {
                    attributes,
                    flags,
                    default,
                    indirect: List::new(&indirect),
                    function_type,
                    callee,
                    arguments: View::new(arguments),
                })
            }
            (CallKind::Invoke | CallKind::Branch, _) => Err(wrong_operands()),
            _ => {
                let record =
                    R::Call { attributes, flags, fast_math, function_type, callee, arguments };
                self.abbreviated(record, self.abbrevs.call)
            }
        }
    }

    pub(super) fn control_instruction(&mut self, op: Op, operands: &[Value]) -> Result {
        match (op, operands) {
            (Op::CleanupReturn, &[pad, ref unwind @ ..]) if unwind.len() < 2 => {
                self.plain(R::CleanupReturn {
                    pad: self.ids.value(pad)?,
                    unwind: blocks(unwind)?.pop(),
                })
            }
            (Op::CatchReturn, &[pad, target]) => {
                self.plain(R::CatchReturn { pad: self.ids.value(pad)?, target: block(target)? })
            }
            (Op::CatchPad | Op::CleanupPad, &[parent, ref arguments @ ..]) => {
                let parent = self.ids.value(parent)?;
                self.with_typed(arguments, |this, arguments| match op {
                    Op::CatchPad => this.plain(R::CatchPad { parent, arguments }),
                    _ => this.plain(R::CleanupPad { parent, arguments }),
                })
            }
            (Op::CatchSwitch { unwinds }, &[parent, ref targets @ ..]) => {
                let mut handlers = blocks(targets)?;
                let unwind = handlers.pop_if(|_| unwinds);
                self.plain(R::CatchSwitch {
                    parent: self.ids.value(parent)?,
                    handlers: List::new(&handlers),
                    unwind,
                })
            }
            (Op::Bundle(tag), _) => {
                let input = |&value: &Value| match value {
                    Value::Metadata(id) => Ok(BundleInput::Metadata(self.ids.metadata(id))),
                    _ => self.typed(value).map(BundleInput::Value),
                };
                let inputs: Vec<_> = operands.iter().map(input).collect::<Result<_>>()?;
                self.plain(R::OperandBundle { tag, inputs: List::new(&inputs) })
            }
            (Op::Unwind | Op::Malloc(_) | Op::Free, _) => {
                Err(unsupported!("only a module of 2.x can have it"))
            }
            _ => Err(wrong_operands()),
        }
    }

    pub(super) fn debug_record(&mut self, kind: DebugKind, operands: &[Value]) -> Result {
        let at = |index: usize| self.as_metadata(*operands.get(index).ok_or_else(wrong_operands)?);
        if kind == DebugKind::Label {
            return self.plain(R::DebugLabel { location: at(0)?, label: at(1)? });
        }
        let variable = DebugVariable { location: at(0)?, variable: at(1)?, expression: at(2)? };
        self.plain(match (kind, operands) {
            (DebugKind::Value, &[_, _, _, value])
                if !matches!(value, Value::Metadata(_))
                    && !self.scratch.locals.contains(&value) =>
            {
                R::DebugSimpleValue { variable, value: self.typed(value)? }
            }
            (DebugKind::Value, _) => R::DebugValue { variable, value: at(3)? },
            (DebugKind::Declare, _) => R::DebugDeclare { variable, address: at(3)? },
            (DebugKind::DeclareValue, _) => R::DebugDeclareValue { variable, value: at(3)? },
            _ => R::DebugAssign {
                variable,
                value: at(3)?,
                assign_id: at(4)?,
                address_expression: at(5)?,
                address: at(6)?,
            },
        })
    }
}
