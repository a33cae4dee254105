//! The operands of RISC-V that are more than a number.

use opcodec::Operand;

/// A register, by its name in the calling convention or by its number.
#[derive(Debug, Clone, Copy, PartialEq, Operand)]
#[rustfmt::skip]
pub enum Reg {
    #[op(name = "zero", alias = "x0")] Zero, #[op(name = "ra", alias = "x1")] Ra,
    #[op(name = "sp", alias = "x2")] Sp, #[op(name = "gp", alias = "x3")] Gp,
    #[op(name = "tp", alias = "x4")] Tp, #[op(name = "t0", alias = "x5")] T0,
    #[op(name = "t1", alias = "x6")] T1, #[op(name = "t2", alias = "x7")] T2,
    #[op(name = "s0", alias = "x8", alias = "fp")] S0, #[op(name = "s1", alias = "x9")] S1,
    #[op(name = "a0", alias = "x10")] A0, #[op(name = "a1", alias = "x11")] A1,
    #[op(name = "a2", alias = "x12")] A2, #[op(name = "a3", alias = "x13")] A3,
    #[op(name = "a4", alias = "x14")] A4, #[op(name = "a5", alias = "x15")] A5,
    #[op(name = "a6", alias = "x16")] A6, #[op(name = "a7", alias = "x17")] A7,
    #[op(name = "s2", alias = "x18")] S2, #[op(name = "s3", alias = "x19")] S3,
    #[op(name = "s4", alias = "x20")] S4, #[op(name = "s5", alias = "x21")] S5,
    #[op(name = "s6", alias = "x22")] S6, #[op(name = "s7", alias = "x23")] S7,
    #[op(name = "s8", alias = "x24")] S8, #[op(name = "s9", alias = "x25")] S9,
    #[op(name = "s10", alias = "x26")] S10, #[op(name = "s11", alias = "x27")] S11,
    #[op(name = "t3", alias = "x28")] T3, #[op(name = "t4", alias = "x29")] T4,
    #[op(name = "t5", alias = "x30")] T5, #[op(name = "t6", alias = "x31")] T6,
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
