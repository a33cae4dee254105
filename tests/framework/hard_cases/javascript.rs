//! The width prefixes of V8's Ignition and of JavaScriptCore. Their opcode numbers change with each
//! release, so the bytes follow the rules of their sources with numbers of our own.

use opcodec::{BitField, Bytes, Error, ErrorKind, Instruction, Operand, Rel};

use crate::expect::{fault, invalid};

#[derive(Debug, Clone, Copy, PartialEq, Instruction)]
#[op(format = Bytes, bits = "code:8", reserved = 0..2)]
#[op(layout(One = ["code:8, _0:8", "0:8, code:8, _0:16", "1:8, code:8, _0:32"]))]
enum Ignition {
    Return,
    #[op(bits = One)]
    LdaSmi(i32),
    #[op(bits = [
        "code:8, id:16, first:8, count:8",
        "0:8, code:8, id:16, first:16, count:16",
        "1:8, code:8, id:16, first:32, count:32",
    ])]
    CallRuntime {
        id: u16,
        first: i32,
        count: u32,
    },
    /// The stored offset counts from the opcode, which a prefix moves by one.
    #[op(bits = ["code:8, _0:8", "0:8, code:8, _0:16+1"])]
    Jump(Rel<u32>),
    #[op(bits = One)]
    JumpConstant(u32),
}

#[test]
fn one_scale_for_an_instruction() {
    assert_bytes! {
        Ignition::LdaSmi(-128) => [3, 0x80],
        Ignition::LdaSmi(1000) => [0, 3, 0xe8, 0x03],
        Ignition::LdaSmi(100_000) => [1, 3, 0xa0, 0x86, 0x01, 0x00],
        Ignition::CallRuntime { id: 0x1234, first: -2, count: 1 } => [4, 0x34, 0x12, 0xfe, 1],
        Ignition::CallRuntime { id: 0x1234, first: -2, count: 256 } => [0, 4, 0x34, 0x12, 0xfe, 0xff, 0, 1],
    }
    assert!(matches!(fault::<Ignition>(&[0, 2]), ErrorKind::UnknownOpcode { .. }));
}

#[test]
fn jumps() {
    let mut code = Ignition::builder();
    let (near, far) = (code.new_label(), code.new_label());
    code.jump(far).jump(near);
    (0..300).for_each(|_| _ = code.return_());
    code.bind_label(near);
    (0..70_000).for_each(|_| _ = code.return_());
    code.bind_label(far);
    let mut pool = Vec::new();
    let built = code.finish_or_replace(&(), |op, code| {
        let Ignition::Jump(to) = op else { return };
        pool.push((code.label_here(), to.label().unwrap()));
        code.jump_constant(pool.len() as u32 - 1);
    });
    let built = built.unwrap();
    let positions: Vec<_> =
        pool.iter().map(|&(from, to)| [from, to].map(|it| built.position_of(it))).collect();
    assert_eq!(positions, [[Some(0), Some(70_306)]]);
    assert_eq!(built.into_bytes()[..6], [6, 0, 0, 5, 0x2f, 0x01]);
}

#[derive(Debug, Clone, Copy, PartialEq, Instruction)]
#[op(format = Bytes, code = 2)]
#[op(bits = ["code:8, dst:8, src:8", "0:8, code:8, dst:16, src:16", "1:8, code:8, dst:32, src:32"])]
struct Mov {
    dst: Register,
    src: Register,
}

#[derive(Debug, Clone, Copy, PartialEq, Operand)]
enum Register {
    Local(u16),
    Argument(u16),
    Constant(u16),
}

fn first_constant(width: u32) -> i32 {
    match width {
        8 => 16,
        16 => 64,
        _ => 1 << 30,
    }
}

/// Written by hand, since the ranges move with the width.
impl BitField for Register {
    fn from_bits(bits: u64, width: u32) -> Result<Self, Error> {
        let index = |index| u16::try_from(index).map_err(|_| invalid("no such register"));
        Ok(match i32::from_bits(bits, width)? {
            number @ ..0 => Self::Local(index(!number)?),
            number if number < first_constant(width) => Self::Argument(index(number)?),
            number => Self::Constant(index(number - first_constant(width))?),
        })
    }

    fn to_bits(&self, width: u32) -> Result<u64, Error> {
        match *self {
            Self::Local(index) => (!i32::from(index)).to_bits(width),
            Self::Argument(index) if i32::from(index) < first_constant(width) => Ok(index.into()),
            Self::Argument(_) => Err(invalid("too many arguments").into()),
            Self::Constant(index) => (first_constant(width) + i32::from(index)).to_bits(width),
        }
    }
}

#[test]
fn each_operand_type_decides_what_fits() {
    let mov = |src| Mov { dst: Register::Local(0), src };
    assert_bytes! {
        mov(Register::Constant(111)) => [2, 0xff, 127],
        mov(Register::Constant(112)) => [0, 2, 0xff, 0xff, 176, 0],
        mov(Register::Argument(16)) => [0, 2, 0xff, 0xff, 16, 0],
        mov(Register::Argument(64)) => [1, 2, 0xff, 0xff, 0xff, 0xff, 64, 0, 0, 0],
    }
}

#[test]
fn properties() {
    assert!(opcodec::testing::check::<Ignition>().missed.is_empty());
    assert!(opcodec::testing::check::<Mov>().missed.is_empty());
}
