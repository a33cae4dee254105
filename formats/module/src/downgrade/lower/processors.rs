//! The intrinsics of processors whose forms have changed.

use super::Lowering;
use super::intrinsics::{Intrinsic, no_equivalent};
use crate::error::Result;
use crate::release::is_listed;
use crate::{CastOpcode, Predicate, Type, TypeId, Value};

impl Lowering<'_, '_, '_> {
    pub(super) fn on_processor(&mut self, intrinsic: Intrinsic<'_>) -> Result<Value> {
        let Intrinsic { name, ty, arguments, .. } = intrinsic;
        match (name, arguments) {
            // `nop` and `yield`. The other hints wait for an event or send one.
            ("arm.hint" | "aarch64.hint", &[which]) if self.code.immediate(which)? <= 1 => {
                self.code.module.dropped.note("spin-loop hint");
                Ok(which)
            }
            // 3.0 has these comparisons, but takes a NaN for both equal and less.
            (_, &[lhs, rhs]) if is_listed("x86.sse*comi*", name) => {
                let predicate = comi_predicate(name).ok_or_else(no_equivalent)?;
                let (lhs, rhs) = (self.lane(lhs, 0)?, self.lane(rhs, 0)?);
                let holds = self.code.compare(predicate, lhs, rhs)?;
                self.resize(holds, ty, false)
            }
            (_, &[lhs, rhs]) if name.starts_with("x86.sse41.ptest") => {
                let floats = self.code.module.types.vector(4, TypeId::FLOAT);
                let [lhs, rhs] =
                    [lhs, rhs].map(|it| self.code.cast(CastOpcode::BitCast, it, floats));
                self.call_intrinsic(name, ty, &[lhs?, rhs?])
            }
            // Up to 19, a register of MMX had a type of its own.
            _ if name.starts_with("x86.mmx.") && self.verdicts.release.has_intrinsic(name) => {
                let types = &mut self.code.module.types;
                let (register, mmx) = (types.vector(1, TypeId::I64), types.add(Type::X86Mmx));
                let older = |ty| if ty == register { mmx } else { ty };
                let cast = |&it: &Value| {
                    self.code.cast(CastOpcode::BitCast, it, older(self.code.type_of(it)))
                };
                let arguments: Vec<_> = arguments.iter().map(cast).collect::<Result<_>>()?;
                let result = self.call_intrinsic(name, older(ty), &arguments)?;
                self.code.cast(CastOpcode::BitCast, result, ty)
            }
            _ if name.starts_with("x86.") => {
                // Several immediates have changed their width.
                let (mut arguments, widths) =
                    (arguments.to_vec(), self.verdicts.release.integer_parameters(name));
                for (argument, width) in arguments.iter_mut().zip(widths) {
                    if let Some((number, width)) =
                        self.code.module.constants.as_integer(*argument).zip(width)
                    {
                        let ty = self.code.module.types.integer(width);
                        *argument = self.code.module.number(ty, [number]);
                    }
                }
                self.call_intrinsic(name, ty, &arguments)
            }
            _ => self.on_memory(intrinsic),
        }
    }
}

fn comi_predicate(name: &str) -> Option<Predicate> {
    Some(match name.split_once("comi")?.1.split('.').next()? {
        "eq" => Predicate::FloatOeq,
        "neq" => Predicate::FloatUne,
        "lt" => Predicate::FloatOlt,
        "le" => Predicate::FloatOle,
        "gt" => Predicate::FloatOgt,
        "ge" => Predicate::FloatOge,
        _ => return None,
    })
}
