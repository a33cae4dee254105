//! The operands of RISC-V that are more than a number.

use opcodec::Operand;

/// A register, by its name in the calling convention.
#[derive(Debug, Clone, Copy, PartialEq, Operand)]
#[rustfmt::skip]
pub enum Reg {
    #[op(name = "zero")] Zero, #[op(name = "ra")] Ra, #[op(name = "sp")] Sp, #[op(name = "gp")] Gp,
    #[op(name = "tp")] Tp, #[op(name = "t0")] T0, #[op(name = "t1")] T1, #[op(name = "t2")] T2,
    #[op(name = "s0")] S0, #[op(name = "s1")] S1, #[op(name = "a0")] A0, #[op(name = "a1")] A1,
    #[op(name = "a2")] A2, #[op(name = "a3")] A3, #[op(name = "a4")] A4, #[op(name = "a5")] A5,
    #[op(name = "a6")] A6, #[op(name = "a7")] A7, #[op(name = "s2")] S2, #[op(name = "s3")] S3,
    #[op(name = "s4")] S4, #[op(name = "s5")] S5, #[op(name = "s6")] S6, #[op(name = "s7")] S7,
    #[op(name = "s8")] S8, #[op(name = "s9")] S9, #[op(name = "s10")] S10, #[op(name = "s11")] S11,
    #[op(name = "t3")] T3, #[op(name = "t4")] T4, #[op(name = "t5")] T5, #[op(name = "t6")] T6,
}

/// What a fence orders: input, output, reads and writes.
#[derive(Debug, Clone, Copy, PartialEq, Operand)]
#[rustfmt::skip]
pub enum Access {
    #[op(name = "0")] None, #[op(name = "w")] W, #[op(name = "r")] R, #[op(name = "rw")] Rw,
    #[op(name = "o")] O, #[op(name = "ow")] Ow, #[op(name = "or")] Or, #[op(name = "orw")] Orw,
    #[op(name = "i")] I, #[op(name = "iw")] Iw, #[op(name = "ir")] Ir, #[op(name = "irw")] Irw,
    #[op(name = "io")] Io, #[op(name = "iow")] Iow, #[op(name = "ior")] Ior, #[op(name = "iorw")] Iorw,
}

/// The width and ordering of an atomic instruction, which end its mnemonic.
#[derive(Debug, Clone, Copy, PartialEq, Operand)]
#[rustfmt::skip]
pub enum Atomic {
    #[op(name = "w")] W, #[op(name = "d")] D,
    #[op(name = "w.rl")] WRl, #[op(name = "d.rl")] DRl,
    #[op(name = "w.aq")] WAq, #[op(name = "d.aq")] DAq,
    #[op(name = "w.aqrl")] WAqrl, #[op(name = "d.aqrl")] DAqrl,
}

/// The operand of `c.lui`: six signed bits, shown as the 20 unsigned ones of `lui`.
#[derive(Debug, Clone, Copy, PartialEq, Operand)]
#[op(bits = ["0 _0:5", "1 _0:5+0xfffe0"])]
pub struct Upper(pub u32);
