//! Numbers that name a constant, which only the compiler can work out.

use std::convert::Infallible;

use opcodec::reference::Reference;
use opcodec::{
    Bytes, ErrorKind, File, Flow, Instruction, Interpreter, Operand, Place, Reader, Tagged, Uleb,
    Version,
};

use crate::expect::{bytes_in, fault, program};

mod consts {
    pub(super) const LOAD: u8 = 0x10;
    pub(super) const PLUS: i32 = 2;
    pub(super) const GET: usize = 0x20;
    pub(super) const FAR: u64 = 1 << 40;
}

use consts::{FAR, LOAD};

#[derive(Debug, PartialEq, Operand)]
#[repr(u8)]
enum Mode {
    Fast = LOAD,
    Exact,
    #[op(unknown)]
    Other(u8),
}

#[derive(Debug, PartialEq, Instruction)]
#[op(format = Bytes, reserved = 0..2, reserved = 0x80..)]
enum Op {
    #[op(code = 3)]
    Nop,
    #[op(code = LOAD)]
    Load(Mode),
    Store,
    #[op(unknown)]
    Other(u8),
    #[op(code = LOAD + 8, alias = consts::PLUS)]
    Add,
    #[op(code = consts::GET)]
    Get(#[op(fold = 0..3, escape)] u8),
    Drop,
    #[op(code = 9)]
    Call,
    Return,
}

#[test]
fn the_count_goes_on_from_a_constant() {
    assert_bytes!(Op::Nop => [3], Op::Store => [0x11], Op::Add => [0x18], Op::Drop => [0x24]);
    assert_bytes!(Op::Get(2) => [0x22], Op::Get(7) => [0x23, 7], Op::Return => [10]);
    assert_bytes!(Op::Load(Mode::Fast) => [0x10, 0x10], Op::Load(Mode::Exact) => [0x10, 0x11]);
    assert_bytes!(Op::Other(0) => [0], Op::Load(Mode::Other(1)) => [0x10, 1]);
    assert_eq!(Op::decode(&[2]), Ok(Op::Add));
    assert!(Op::encode_all([Op::Other(LOAD)]).is_err());
}

#[test]
fn opcodes_the_schema_and_text_have_the_value() {
    let numbers: Vec<_> = OpCode::ALL.iter().map(|&opcode| opcode as u8).collect();
    assert_eq!(numbers, [3, 0x10, 0x11, 0x18, 0x20, 0x24, 9, 10]);
    assert!(OpCode::ALL.iter().all(|&opcode| OpCode::from_number(opcode.number()) == Some(opcode)));
    assert_eq!(OpCode::Store.name(), "Store");

    let codes =
        |variant: usize| Op::SCHEMA.variants[variant].encodings.iter().map(|it| it.codes.clone());
    assert!(codes(4).eq([0x18..=0x18, 2..=2]) && codes(5).eq([0x20..=0x23]));
    assert_eq!(Op::assemble("Load Exact\nDrop").unwrap(), [0x10, 0x11, 0x24]);
    assert_eq!(Op::disassemble(&[0x21]).unwrap().trim(), "Get 1");
}

/// Declares the same set with each of two ways to give its numbers.
macro_rules! twins {
    ($($module:ident: $first:expr, $second:expr;)*) => {$(
        mod $module {
            #[derive(Debug, PartialEq, opcodec::Instruction)]
            #[op(format = opcodec::Bytes, context = opcodec::Version)]
            pub(super) enum Op {
                #[op(encoding(code = $first, versions = ..2), encoding(code = $second, versions = 2..))]
                Moved(u8),
                #[op(code = $first, versions = 2..)]
                New,
                Last(#[op(fold = 0..2)] u8),
            }
        }
    )*};
}

twins! {
    named: super::LOAD, super::consts::GET;
    literal: 0x10, 0x20;
}

#[test]
fn each_version_has_its_own_constants() {
    use named::Op;

    bytes_in(Version(1), Op::Moved(7), &[0x10, 7]);
    bytes_in(Version(2), Op::Moved(7), &[0x20, 7]);
    bytes_in(Version(2), Op::New, &[0x10]);
    bytes_in(Version(1), Op::Last(1), &[0x12]);
    assert_eq!(Reference::of::<Op>().json(), Reference::of::<literal::Op>().json());
}

struct Sum(u8);

macro_rules! machines {
    ($($set:ident $handler:ident $code:expr;)*) => {$(
        #[derive(Instruction)]
        #[op(format = Tagged<Bytes, Uleb>)]
        enum $set { #[op(code = $code)] Add(u8), Halt }

        impl $handler for Sum {
            type Output = u8;
            type Error = Infallible;

            fn add(&mut self, _: Place, amount: u8) -> Result<Flow<u8>, Infallible> {
                self.0 += amount;
                Ok(Flow::Continue)
            }

            fn halt(&mut self, _: Place) -> Result<Flow<u8>, Infallible> {
                Ok(Flow::Stop(self.0))
            }
        }
    )*};
}

machines! {
    Narrow NarrowHandler LOAD;
    Wide WideHandler u8::MAX;
}

#[test]
fn an_interpreter_finds_numbers_below_and_past_a_byte() {
    let mut narrow = Interpreter::<Narrow>::new(Reader::new(&[0x10, 2, 0x10, 3, 0x11]), ());
    assert_eq!(narrow.run(&mut Sum(0)).unwrap(), 5);
    let mut wide = Interpreter::<Wide>::new(Reader::new(&[0xff, 1, 4, 0x80, 2]), ());
    assert_eq!(wide.run(&mut Sum(0)).unwrap(), 4);
}

macro_rules! large_set {
    ($($counted:ident)*) => {
        #[derive(Debug, PartialEq, Instruction)]
        #[op(format = Tagged<Bytes, Uleb>)]
        enum Large {
            #[op(code = LOAD)]
            First,
            $($counted,)*
            #[op(code = u16::MAX)]
            Astride(#[op(fold = 0..2)] u8),
            #[op(code = FAR)]
            Far,
        }
    };
}

large_set! {
    A0 A1 A2 A3 A4 A5 A6 A7 B0 B1 B2 B3 B4 B5 B6 B7 C0 C1 C2 C3 C4 C5 C6 C7 D0 D1 D2 D3 D4 D5 D6 D7
    E0 E1 E2 E3 E4 E5 E6 E7 F0 F1 F2 F3 F4 F5 F6 F7 G0 G1 G2 G3 G4 G5 G6 G7 H0 H1 H2 H3 H4 H5 H6 H7
}

#[test]
fn a_large_set_finds_numbers_in_its_table_and_past_it() {
    program(&[Large::First, Large::H7], &[0x10, 0x50]);
    program(&[Large::Astride(0), Large::Astride(1)], &[0xff, 0xff, 3, 0x80, 0x80, 4]);
    program(&[Large::Far], &[0x80, 0x80, 0x80, 0x80, 0x80, 0x20]);
    assert_eq!(fault::<Large>(&[0]), ErrorKind::UnknownOpcode { opcode: 0 });
    assert_eq!(fault::<Large>(&[0x81, 0x80, 4]), ErrorKind::UnknownOpcode { opcode: 0x1_0001 });
}

#[test]
fn a_magic_can_be_any_constant_of_bytes() {
    const SLICE: &[u8] = b"VM";

    #[derive(Operand)]
    #[op(magic = SLICE)]
    struct Named {}

    #[derive(Operand)]
    #[op(magic = 0x564d_u16.to_be_bytes())]
    struct Computed {}

    #[derive(Operand)]
    #[op(magic = [0x56, 0x4d])]
    struct Listed {}

    assert_eq!([Named::MAGIC, Computed::MAGIC, Listed::MAGIC], [SLICE; 3]);
    assert_eq!(Computed {}.to_bytes().unwrap(), SLICE);
}
