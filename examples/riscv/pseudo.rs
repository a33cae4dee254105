//! The instructions that `li`, `call` and their kin stand for. They are those that llvm-mc chooses.

use opcodec::Rel;

use super::isa::Op;
use super::operands::{Reg, Upper};

/// The low 12 bits of `value`, with their sign.
pub(super) const fn low(value: i64) -> i16 {
    (value << 52 >> 52) as i16
}

/// The 20 bits to which [`low`] adds the rest.
pub(super) const fn high(value: i64) -> u32 {
    (value.wrapping_add(0x800) >> 12) as u32 & 0xf_ffff
}

fn distance(to: Rel<i32>) -> i64 {
    to.number().unwrap_or(0).into()
}

pub(super) fn is_near(to: Rel<i32>) -> bool {
    fits(distance(to) + 0x800, 32)
}

/// An `auipc` into `base`, and what `finish` makes of the rest of the distance.
pub(super) fn far(base: Reg, to: Rel<i32>, finish: impl Fn(i16) -> Op) -> [Op; 2] {
    [Op::Auipc { rd: base, imm: high(distance(to)) }, finish(low(distance(to)))]
}

fn fits(value: i64, bits: u32) -> bool {
    value << (64 - bits) >> (64 - bits) == value
}

/// Instructions that build a number in one register.
#[derive(Clone, Copy)]
struct Steps {
    ops: [Op; 10],
    count: usize,
}

impl Steps {
    /// The top 32 bits, and then a shift and an addition for each further 12.
    fn plain(rd: Reg, value: i64) -> Self {
        let (imm, none) = (low(value), Self { ops: [Op::Ebreak; 10], count: 0 });
        let rest = value.wrapping_sub(imm.into());
        let upper = none.then(Op::Lui { rd, imm: high(value) });
        let steps = match rest.trailing_zeros() {
            64 => return none.then(Op::Addi { rd, rs1: Reg::Zero, imm }),
            _ if fits(rest, 32) => upper,
            _ if fits(value, 32) => return upper.then(Op::Addiw { rd, rs1: rd, imm }),
            // `lui` gives 12 zeros for nothing.
            zeros @ 13.. if !fits(rest >> zeros, 12) && fits(rest >> (zeros - 12), 32) => {
                Self::shifted(rd, rest, zeros - 12)
            }
            zeros => Self::shifted(rd, rest, zeros),
        };
        if imm == 0 { steps } else { steps.then(Op::Addi { rd, rs1: rd, imm }) }
    }

    fn shifted(rd: Reg, value: i64, zeros: u32) -> Self {
        Self::plain(rd, value >> zeros).then(Op::Slli { rd, rs1: rd, shamt: zeros as u8 })
    }

    /// A positive `value`, built at the top of the register and then shifted down.
    fn from_the_top(rd: Reg, value: i64) -> Self {
        let zeros = value.leading_zeros();
        let with = |fill: i64| {
            Self::plain(rd, value << zeros | fill).then(Op::Srli {
                rd,
                rs1: rd,
                shamt: zeros as u8,
            })
        };
        with(!(-1 << zeros)).or(with(0))
    }

    fn then(mut self, op: Op) -> Self {
        self.ops[self.count] = op;
        Self { count: self.count + 1, ..self }
    }

    fn or(self, other: Self) -> Self {
        if other.count < self.count { other } else { self }
    }
}

/// The instructions of `li`.
pub(super) fn load(rd: Reg, value: i64) -> impl Iterator<Item = Op> {
    let (mut best, zeros) = (Steps::plain(rd, value), value.trailing_zeros());
    if best.count >= 2 && (1..12).contains(&zeros) {
        // Where six bits and a shift do, both can be compressed.
        let shifted = Steps::shifted(rd, value, zeros);
        best = if fits(value >> zeros, 6) { shifted } else { best.or(shifted) };
    }
    if best.count > 2 && zeros < 12 && value & 0x1800 == 0x1000 {
        let imm = (value & 0xfff) as i16 - 0x800;
        best = best.or(Steps::plain(rd, value.wrapping_sub(imm.into())).then(Op::Addi {
            rd,
            rs1: rd,
            imm,
        }));
    }
    if best.count > 2 && value > 0 {
        best = best.or(Steps::from_the_top(rd, value));
    }
    if best.count > 3 && value < 0 {
        best = best.or(Steps::from_the_top(rd, !value).then(Op::Xori { rd, rs1: rd, imm: -1 }));
    }
    best.ops.into_iter().take(best.count)
}

/// A step of `li`, in 16 bits if it fits.
pub(super) fn compressed(op: Op) -> Op {
    let small = |imm: i16| fits(imm.into(), 6).then_some(imm as i8);
    match op {
        Op::Addi { rd: Reg::Zero, .. }
        | Op::Lui { rd: Reg::Zero | Reg::Sp, .. }
        | Op::Addiw { rd: Reg::Zero, .. }
        | Op::Slli { rd: Reg::Zero, .. } => op,
        Op::Addi { rd, rs1: Reg::Zero, imm } if let Some(imm) = small(imm) => Op::CLi { rd, imm },
        Op::Addi { rd, imm, .. } if let Some(imm) = small(imm) => Op::CAddi { rd, imm },
        Op::Addi { rs1: Reg::Sp, imm, .. } if imm % 16 == 0 && fits(imm.into(), 10) => {
            Op::CAddi16sp { imm }
        }
        Op::Addiw { rd, imm, .. } if let Some(imm) = small(imm) => Op::CAddiw { rd, imm },
        Op::Lui { rd, imm: imm @ (1..32 | 0xfffe0..) } => Op::CLui { rd, imm: Upper(imm) },
        Op::Slli { rd, shamt, .. } => Op::CSlli { rd, imm: shamt },
        Op::Srli { rd, shamt, .. } if (8..16).contains(&(rd as u8)) => Op::CSrli { rd, imm: shamt },
        _ => op,
    }
}
