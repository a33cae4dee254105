//! Sets with each thing that a reference can say. The files in `tools/samples` are made from them.

#![allow(missing_docs, reason = "a reference must also show what has no documentation")]
#![allow(rustdoc::all, reason = "the odd markup is there to test a reference")]

use opcodec::reference::Reference;
use opcodec::{
    Abs, BigEndian, Bytes, FromEnd, Instruction, LengthAndOpcode, List, Operand, Rel, Sleb, Uleb,
    Version, Words32,
};

/// A register.
#[derive(Clone, Copy, Operand)]
#[op(prefix = "r")]
pub struct Reg(#[op(use)] u8);

#[derive(Clone, Copy, Operand)]
pub enum Rounding {
    Nearest,
    #[op(code = 4, alias = "Digits")]
    Places(u8),
    #[op(unknown)]
    Other(u8),
}

#[derive(Clone, Copy, Operand)]
#[op(mask = u8)]
pub struct Access {
    volatile: bool,
    /// With the alignment in bytes.
    #[op(bit = 3)]
    aligned: Option<u16>,
}

/// A small machine.
///
/// It has `a | b` and <b>no</b> *markup*.
#[derive(Instruction)]
#[op(format = Bytes, context = Version)]
pub enum Machine<'a> {
    /// Stops.
    #[op(terminator)]
    Halt,
    /// Loads `a | b`,
    /// or [nothing](x).
    ///
    /// ```text
    /// load <r1>
    /// ```
    #[op(name = "load|x")]
    Load {
        /// Where it goes.
        #[op(def)]
        dst: Reg,
        access: Access,
    },
    Const(#[op(fold = -1..=1, escape, with = Sleb)] i64),
    Round(Rounding, [f32; 2]),
    Jump {
        near: bool,
        #[op(when = near)]
        by: Option<Rel<i8, FromEnd, 2>>,
    },
    Table(#[op(count = Uleb)] List<'a, Abs<u16>>),
    #[op(name = "set", code = 0x40, versions = 2..)]
    Set(&'a str),
}

#[derive(Instruction)]
#[op(format = LengthAndOpcode<Words32<BigEndian>, 16>)]
pub enum Words<'a> {
    Call(u32, Option<u32>, List<'a, u32>),
    #[op(unknown)]
    Unknown(u16, List<'a, u32>),
}

#[derive(Instruction)]
#[op(format = Bytes)]
pub enum Packed {
    #[op(bits = ["to:4 0001", "to[11:0] 0010"])]
    Jump { to: Rel<i16> },
    #[op(bits = "rd:3+8 0 0011 rd!=8", align = 2, pad = 1)]
    Clear { rd: Reg },
}

pub fn reference() -> Reference {
    Reference::of::<Machine>().and::<Words>().and::<Packed>()
}
