//! The first release that has each flag, operator, attribute and calling convention.

use opcodec::Value;
use opcodec::schema::Kind;

use super::Release;
use crate::BinaryOpcode::{AShr, Add, LShr, Mul, Or, SDiv, Shl, Sub, UDiv};
use crate::{AttributeKind, CallingConvention, CastOpcode, Flags, Op, RmwOpcode, Slot, Type};

/// For each release, the last kind of attribute that it has. Their numbers follow their history.
#[rustfmt::skip]
const LAST_ATTRIBUTES: &[(u8, AttributeKind)] = {
    use AttributeKind::*;
    &[
        (5, Speculatable), (6, SanitizeHwAddress), (7, ShadowCallStack), (8, SpeculativeLoadHardening),
        (9, SanitizeMemTag), (11, NoUndef), (12, NoProfile), (13, ElementType),
        (14, DisableSanitizerInstrumentation), (15, FnRetThunkExtern), (16, Memory), (17, NoFpClass),
        (18, DeadOnUnwind), (19, HybridPatchable), (20, SanitizeType), (21, DeadOnReturn),
    ]
};

fn position(kind: AttributeKind) -> usize {
    let Kind::Derived(schema) = AttributeKind::KIND else { return usize::MAX };
    let name = format!("{kind:?}");
    schema.variants.iter().position(|variant| variant.name == name).unwrap_or(usize::MAX)
}

impl Release {
    /// Whether it has this kind of attribute at this slot.
    #[rustfmt::skip]
    pub(crate) fn has_attribute(self, kind: AttributeKind, slot: Slot) -> bool {
        use AttributeKind::*;
        match LAST_ATTRIBUTES.iter().rfind(|(since, _)| self.reaches(*since)) {
            _ if kind == NoFree && slot != Slot::FUNCTION => self.has(super::Feature::ParameterNoFree),
            Some(&(_, last)) => position(kind) <= position(last),
            None if slot == Slot::FUNCTION => matches!(kind,
                NoReturn | NoUnwind | ReadNone | ReadOnly | NoInline | AlwaysInline | OptimizeForSize
                | StackProtect | StackProtectReq | NoRedZone | NoImplicitFloat | Naked | InlineHint
                | ReturnsTwice | UwTable | StackAlignment),
            None => matches!(kind, ZExt | SExt | InReg | StructRet | NoAlias | ByVal | Nest | NoCapture),
        }
    }

    /// SPIR's two, 75 and 76, came after 3.0. They only mark kernels, and it passes their numbers on.
    pub(crate) fn has_convention(self, CallingConvention(number): CallingConvention) -> bool {
        self.reaches(match number {
            0 | 8..=10 | 64..=76 => 3,
            95 | 96 => 6,
            97 => 8,
            18 | 19 | 98 | 99 => 10,
            100 => 12,
            20 | 101 => 13,
            102 | 103 => 16,
            104 | 105 => 17,
            106..=109 => 18,
            21 | 110 | 111 => 19,
            112..=123 => 21,
            124..=127 => 22,
            _ => 5,
        })
    }

    /// Whether `atomicrmw` can do this to a value of the type `ty`.
    pub(crate) fn has_modification(self, opcode: RmwOpcode, ty: &Type) -> bool {
        use RmwOpcode::*;
        let by_opcode = match opcode {
            FAdd | FSub => 9,
            FMax | FMin => 15,
            UIncWrap | UDecWrap => 16,
            USubCond | USubSat => 20,
            FMaximum | FMinimum => 21,
            _ => 3,
        };
        let by_type = match ty {
            Type::Float(_) => 9,
            Type::Pointer { .. } => 15,
            Type::Vector { .. } => 19,
            _ => 3,
        };
        self.reaches(by_opcode) && self.reaches(by_type)
    }

    /// The flags that `op` can have, if it gives a value of the type `ty` and has the flags `set`.
    #[inline]
    pub(crate) fn flags(self, op: Op, ty: &Type, set: Flags) -> Flags {
        let since = |number, flags: Flags| flags.when(self.reaches(number));
        let wraps = Flags::NUW | Flags::NSW;
        let own = match op {
            Op::Binary(Add | Sub | Mul | Shl) => wraps,
            Op::Binary(UDiv | SDiv | LShr | AShr) => Flags::EXACT,
            Op::Binary(Or) => since(18, Flags::DISJOINT),
            Op::Compare(_) => since(20, Flags::SAMESIGN),
            Op::Gep { .. } => Flags::INBOUNDS | since(19, Flags::NUSW | Flags::NUW),
            Op::Cast { opcode: CastOpcode::ZExt, .. } => since(18, Flags::NNEG),
            Op::Cast { .. } => since(19, Flags::NNEG | wraps),
            _ => Flags::NONE,
        };
        let first_with_fast_math = match (op, ty) {
            (_, Type::Struct { .. }) | (Op::Cast { .. }, _) => 20,
            (_, Type::Array { .. }) | (Op::Phi(_), _) => 10,
            (Op::Select, _) => 9,
            _ => 5,
        };
        let has_each = self.has(super::Feature::SeparateFastMath) || set.contains(Flags::FAST);
        own | since(
            first_with_fast_math,
            Flags::FAST - (Flags::AFN | Flags::REASSOC).when(!has_each),
        )
    }
}
