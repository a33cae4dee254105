//! Instructions, apart from calls and exceptions.

use super::keywords::{self, lowercase};
use super::printer::{Numbered, Phrase, Printer};
use crate::{
    Access, AllocaKind, BinaryOpcode, DebugKind, Flags, InstructionId, Op, Ordering, SyncScope,
    TypeId, Value,
};

/// Where these words start among the remembered operators.
const PREDICATES: usize = 128;
const ORDERINGS: usize = 160;

impl Printer<'_> {
    pub(super) fn instruction(&mut self, id: InstructionId) {
        let body = self.body;
        let (&instruction, operands) = body.with_operands(id);
        let (op, flags) = (instruction.op, instruction.flags);
        match op {
            Op::Debug(kind) => return self.debug_record(kind, operands),
            Op::Bundle(_) => return self.bundle(id),
            Op::ArgList => return self.as_metadata(Value::Instruction(id)),
            _ if instruction.ty == TypeId::VOID => {}
            _ => {
                self.value(Value::Instruction(id));
                self.out.put(" = ");
            }
        }
        match op {
            Op::Call(call) => self.call(id, call, flags, operands),
            _ => {
                self.operator(op, instruction.ty, flags);
                self.operands(op, operands);
            }
        }
        if body.notes.is_some()
            && let Some(location) = body.location(id)
        {
            self.location(location);
        }
        if !body.attachments.is_empty() {
            body.attachments(id).for_each(|attachment| self.attachment(", ", attachment));
        }
        if let (Op::Call(_), [Value::Global(callee), arguments @ ..]) = (op, operands)
            && self.module[*callee].name.starts_with(b"llvm.experimental.gc.relocate")
        {
            self.relocated(arguments);
        }
    }

    /// The keyword with the flags and predicate. `ty` tells whether it works on floats.
    #[inline]
    pub(super) fn operator(&mut self, op: Op, ty: TypeId, flags: Flags) {
        let is_float = matches!(op, Op::Binary(_)) && self.module.types.float_kind(ty).is_some();
        let spell = |this: &mut Self| match op {
            Op::Binary(BinaryOpcode::SDiv) if is_float => this.out.put("fdiv"),
            Op::Binary(BinaryOpcode::SRem) if is_float => this.out.put("frem"),
            _ => this.out.put_all(&[if is_float { "f" } else { "" }, &op.name()]),
        };
        match common_operator(op) {
            Some(index) => {
                self.remembered(Numbered::Operator, 2 * index + usize::from(is_float), spell)
            }
            None => spell(self),
        }
        self.flags(flags);
        if let Op::Compare(predicate) = op {
            self.remembered(Numbered::Operator, PREDICATES + predicate as usize, |this| {
                this.out.put_all(&[" ", lowercase(predicate).trim_start_matches("float")]);
            });
        }
    }

    #[inline]
    pub(super) fn flags(&mut self, flags: Flags) {
        if flags != Flags::NONE {
            self.phrase(Phrase::Flags(flags.bits()), |this| match flags.contains(Flags::FAST) {
                true => this.out.put(" fast"),
                false => flags.names().for_each(|name| this.out.put_all(&[" ", name])),
            });
        }
    }

    #[inline]
    fn operands(&mut self, op: Op, operands: &[Value]) {
        self.out.put_if(!matches!(op, Op::Unreachable | Op::Unwind | Op::Fence(..)), " ");
        match (op, operands) {
            (Op::Binary(_) | Op::Compare(_), &[lhs, rhs]) => {
                self.typed(lhs);
                self.out.put(", ");
                self.value(rhs);
            }
            (Op::Return, []) => self.out.put("void"),
            (Op::Branch, &[yes, no, condition]) => self.all_typed(&[condition, yes, no]),
            (Op::Gep { source, .. }, _) => {
                self.ty(source);
                self.out.put(", ");
                self.all_typed(operands);
            }
            (Op::Phi(ty), _) => self.phi(ty, operands),
            (Op::Load(ty, access), _) => {
                self.access_words(access);
                self.ty(ty);
                self.out.put(", ");
                self.accessed(operands, access, None);
            }
            (Op::Store(access), &[pointer, value]) => {
                self.access_words(access);
                self.accessed(&[value, pointer], access, None);
            }
            _ => self.rare_operands(op, operands),
        }
    }

    fn rare_operands(&mut self, op: Op, operands: &[Value]) {
        match (op, operands) {
            (Op::Switch, [value, default, cases @ ..]) => self.switch(*value, *default, cases),
            (Op::IndirectBranch, [address, targets @ ..]) => {
                self.typed(*address);
                self.out.put(",");
                self.bracketed(targets);
            }
            (Op::Alloca { ty, address_space, alignment, kind }, &[count]) => {
                use AllocaKind::{Both, InAlloca, SwiftError};
                self.out.put_if(matches!(kind, InAlloca | Both), "inalloca ");
                self.out.put_if(matches!(kind, SwiftError | Both), "swifterror ");
                self.slots(ty, count);
                self.alignment(", align ", alignment);
                self.out.put_if(address_space != 0, ",");
                self.address_space(address_space != 0, address_space);
            }
            (Op::Malloc(ty), &[count]) => self.slots(ty, count),
            (Op::CmpXchg { access, failure, weak }, _) => {
                self.out.put_if(weak, "weak ");
                self.out.put_if(access.volatile, "volatile ");
                self.accessed(operands, access, Some(failure));
            }
            (Op::AtomicRmw(opcode, access), _) => {
                self.out.put_if(access.volatile, "volatile ");
                self.out.put_all(&[&keywords::rmw(opcode), " "]);
                self.accessed(operands, access, None);
            }
            (Op::Fence(ordering, scope), _) => self.atomic(scope, ordering),
            (Op::VaArg(ty), _) => {
                self.all_typed(operands);
                self.out.put(", ");
                self.ty(ty);
            }
            (Op::LandingPad { ty, cleanup }, _) => self.landing_pad(ty, cleanup, operands),
            (Op::CatchSwitch { .. } | Op::CatchPad | Op::CleanupPad, _) => self.pad(op, operands),
            (Op::CatchReturn | Op::CleanupReturn, _) => self.pad_return(op, operands),
            _ => self.plain_operands(op, operands),
        }
    }

    /// Operands that look the same in an instruction and in a constant.
    pub(super) fn plain_operands(&mut self, op: Op, operands: &[Value]) {
        match (op, operands) {
            (Op::Cast { to, .. }, &[value]) => {
                self.typed(value);
                self.out.put(" to ");
                self.ty(to);
            }
            (Op::ShuffleVector, &[lhs, rhs, mask]) => {
                self.all_typed(&[lhs, rhs]);
                self.out.put(", ");
                self.mask(mask);
            }
            _ => self.list(operands, |this, &operand| match operand {
                Value::Index(_) => this.value(operand),
                _ => this.typed(operand),
            }),
        }
    }

    pub(super) fn bracketed(&mut self, values: &[Value]) {
        self.out.put(" [");
        self.all_typed(values);
        self.out.put("]");
    }

    fn phi(&mut self, ty: TypeId, incoming: &[Value]) {
        self.ty(ty);
        self.out.put(" ");
        self.list(incoming.as_chunks().0, |this, &[value, block]| {
            this.out.put("[ ");
            this.list([value, block], Self::value);
            this.out.put(" ]");
        });
    }

    fn switch(&mut self, value: Value, default: Value, cases: &[Value]) {
        self.all_typed(&[value, default]);
        self.out.put(" [");
        for case in cases.chunks(2) {
            self.out.put("\n    ");
            self.all_typed(case);
        }
        self.out.put("\n  ]");
    }

    fn slots(&mut self, ty: TypeId, count: Value) {
        self.ty(ty);
        if self.module.constants.as_integer(count) != Some(1) || self.type_of(count) != TypeId::I32
        {
            self.out.put(", ");
            self.typed(count);
        }
    }

    #[inline]
    fn access_words(&mut self, access: Access) {
        self.out.put_if(access.ordering != Ordering::NotAtomic, "atomic ");
        self.out.put_if(access.volatile, "volatile ");
    }

    fn accessed(&mut self, operands: &[Value], access: Access, failure: Option<Ordering>) {
        self.all_typed(operands);
        if access.ordering != Ordering::NotAtomic {
            self.atomic(access.scope, access.ordering);
            failure.into_iter().for_each(|it| self.atomic(SyncScope::SYSTEM, it));
        }
        self.alignment(", align ", access.alignment);
    }

    fn atomic(&mut self, scope: SyncScope, ordering: Ordering) {
        let scopes = &self.module.sync_scopes;
        let name = match scopes.get(usize::from(scope.0)) {
            _ if scope == SyncScope::SYSTEM => None,
            name => name.filter(|name| !name.is_empty()),
        };
        if let Some(name) = name {
            self.out.put(" syncscope(");
            self.out.quoted(name);
            self.out.put(")");
        }
        self.remembered(Numbered::Operator, ORDERINGS + ordering as usize, |this| {
            this.out.put_all(&[" ", &keywords::ordering(ordering)]);
        });
    }

    fn debug_record(&mut self, kind: DebugKind, operands: &[Value]) {
        self.out.put(match kind {
            DebugKind::Value => "#dbg_value(",
            DebugKind::Declare => "#dbg_declare(",
            DebugKind::DeclareValue => "#dbg_declare_value(",
            DebugKind::Assign => "#dbg_assign(",
            DebugKind::Label => "#dbg_label(",
        });
        self.list(debug_operands(kind, operands), Self::as_metadata);
        self.out.put(")");
    }
}

/// The operands of a debug record, in the order of its text.
#[inline]
pub(super) fn debug_operands(kind: DebugKind, operands: &[Value]) -> impl Iterator<Item = Value> {
    let order: &[usize] = match kind {
        DebugKind::Assign => &[3, 1, 2, 4, 6, 5, 0],
        DebugKind::Label => &[1, 0],
        _ => &[3, 1, 2, 0],
    };
    order.iter().filter_map(|&index| operands.get(index).copied())
}

/// A number below 64 for each operator whose keyword is worth remembering.
#[inline(always)]
fn common_operator(op: Op) -> Option<usize> {
    Some(match op {
        Op::Binary(opcode) => opcode as usize,
        Op::Cast { opcode, .. } => 16 + opcode as usize,
        Op::Compare(predicate) => 32 + usize::from(predicate.is_float()),
        Op::Return => 34,
        Op::Branch => 35,
        Op::Switch => 36,
        Op::Unreachable => 37,
        Op::FNeg => 38,
        Op::Freeze => 39,
        Op::Select => 40,
        Op::Phi(_) => 41,
        Op::ExtractElement => 42,
        Op::InsertElement => 43,
        Op::ShuffleVector => 44,
        Op::ExtractValue => 45,
        Op::InsertValue => 46,
        Op::Alloca { .. } => 47,
        Op::Gep { .. } => 48,
        Op::Load(..) => 49,
        Op::Store(_) => 50,
        Op::LandingPad { .. } => 51,
        Op::Resume => 52,
        Op::CmpXchg { .. } => 53,
        Op::AtomicRmw(..) => 54,
        Op::Fence(..) => 55,
        _ => return None,
    })
}
