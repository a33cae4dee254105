//! The intrinsics of GPUs that had other names.

use super::Lowering;
use super::intrinsics::Intrinsic;
use crate::downgrade::is_for;
use crate::error::Result;
use crate::{FloatKind, Predicate, TypeId, Value};

impl Lowering<'_, '_, '_> {
    pub(super) fn on_gpus(&mut self, intrinsic: Intrinsic<'_>) -> Result<Value> {
        let Intrinsic { name, ty, arguments, .. } = intrinsic;
        let is_amd = is_for(self.code.module, &["amdgcn"]);
        let is_zero = |value| self.code.module.constants.as_integer(value) == Some(0);
        match (name, arguments) {
            // Until these came, the general intrinsics gave the bare instruction.
            ("amdgcn.exp2", [_]) => self.call_intrinsic("exp2", ty, arguments),
            ("amdgcn.log", [_]) => self.call_intrinsic("log2", ty, arguments),
            ("ldexp", &[_, power]) if is_amd && self.width(power)? == 32 => {
                self.each_lane(ty, arguments, |this, ty, lane| {
                    this.call_intrinsic("amdgcn.ldexp", ty, lane)
                })
            }
            ("nvvm.barrier.cta.sync.aligned.all", &[id]) if is_zero(id) => {
                self.call_intrinsic("nvvm.barrier0", ty, &[])
            }
            ("nvvm.barrier.cta.sync.aligned.all", _) => {
                self.call_intrinsic("nvvm.bar.sync", ty, arguments)
            }
            ("nvvm.barrier.cta.sync.aligned.count", _) => {
                self.call_intrinsic("nvvm.barrier", ty, arguments)
            }
            ("nvvm.barrier.cta.sync.all", _) => {
                self.call_intrinsic("nvvm.barrier.sync", ty, arguments)
            }
            ("nvvm.barrier.cta.sync.count", _) => {
                self.call_intrinsic("nvvm.barrier.sync.cnt", ty, arguments)
            }
            ("nvvm.barrier.cta.red.popc.aligned.all", &[id, holds]) if is_zero(id) => {
                self.vote("popc", holds)
            }
            (
                "nvvm.barrier.cta.red.and.aligned.all" | "nvvm.barrier.cta.red.or.aligned.all",
                &[id, holds],
            ) if is_zero(id) => {
                let outcome =
                    self.vote(if name.contains(".and.") { "and" } else { "or" }, holds)?;
                self.compare_with(Predicate::Ne, outcome, 0)
            }
            ("nvvm.ex2.approx" | "nvvm.ex2.approx.ftz" | "nvvm.fabs" | "nvvm.fabs.ftz", [_]) => {
                let (types, is_vector) = (&self.code.module.types, self.lanes(ty).is_some());
                let kind = match types.float_kind(ty) {
                    Some(FloatKind::Float) => "f",
                    Some(FloatKind::Double) => "d",
                    Some(FloatKind::Half) => "f16",
                    _ => "bf16",
                };
                self.call_intrinsic(
                    &format!("{name}.{kind}{}", if is_vector { "x2" } else { "" }),
                    ty,
                    arguments,
                )
            }
            _ => self.on_processor(intrinsic),
        }
    }

    /// Waits for the block's threads, and combines what each `holds`.
    fn vote(&mut self, operation: &str, holds: Value) -> Result<Value> {
        let holds = self.resize(holds, TypeId::I32, false)?;
        self.call_intrinsic(&format!("nvvm.barrier0.{operation}"), TypeId::I32, &[holds])
    }
}
