//! State that instructions update and read, in both directions.

use opcodec::{
    Bytes, Context, Encoder, Instruction, LengthAndOpcode, List, Operand, Reader, ToEnd,
};

use crate::expect::{invalid, program, refusal};

#[derive(Debug, Default, PartialEq)]
struct State {
    lanes: u8,
    set: u8,
    version: u32,
}

impl Context for State {
    fn version(&self) -> u32 {
        self.version
    }
}

#[derive(Debug, PartialEq, Instruction)]
#[op(format = Bytes, context = State)]
enum Control {
    #[op(then = cx.set = _0)]
    Import(u8),
}

#[derive(Debug, PartialEq, Instruction)]
#[op(format = ToEnd<Bytes>)]
enum Math {
    Sin,
    Pow(u8),
}

#[derive(Debug, PartialEq, Instruction)]
#[op(format = ToEnd<Bytes>, context = State, select = cx.set)]
enum Extended<'a> {
    Math(#[op(nested, context = ())] Math),
    #[op(unknown)]
    Other(&'a [u8]),
}

#[derive(Debug, PartialEq, Operand)]
#[op(context = State)]
enum Rounding {
    #[op(versions = 2..)]
    Even,
    Up,
}

#[derive(Debug, PartialEq, Instruction)]
#[op(format = LengthAndOpcode<Bytes, 4>, context = State, visitor = Handler)]
enum Op<'a> {
    #[op(then = cx.lanes = lanes)]
    Lanes {
        lanes: u8,
    },
    Vector(#[op(len = cx.lanes)] List<'a, u8>),
    Control(#[op(nested)] Control),
    Extended(#[op(nested)] Extended<'a>),
    #[op(then = cx.version = _0.into())]
    Version(u8),
    Round(Rounding),
}

#[test]
fn then_changes_what_follows() {
    let vector = |values| Op::Vector(List::new(values));
    program(&[vector(&[]), Op::Lanes { lanes: 2 }, vector(&[8, 9])], &[0x11, 0x20, 2, 0x31, 8, 9]);
}

#[test]
fn a_program_can_state_its_own_version() {
    let ops = [Op::Round(Rounding::Up), Op::Version(2), Op::Round(Rounding::Up)];
    program(&ops, &[0x25, 0, 0x24, 2, 0x25, 1]);
}

#[test]
fn a_nested_instruction_updates_the_context_that_selects_a_set() {
    let ops = [
        Op::Extended(Extended::Math(Math::Pow(3))),
        Op::Control(Control::Import(5)),
        Op::Extended(Extended::Other(&[1, 3])),
    ];
    program(&ops, &[0x33, 1, 3, 0x32, 0, 5, 0x33, 1, 3]);
    let other = Op::Extended(Extended::Other(&[]));
    assert_eq!(refusal(other), invalid("the context selects another variant"));
}

#[test]
fn a_failure_leaves_reader_and_context_as_they_were() {
    let (mut reader, mut state) = (Reader::new(&[0x30, 2, 0]), State::default());
    assert!(Op::decode_from(&mut reader, &mut state).is_err());
    assert_eq!((reader.position(), &state), (0, &State::default()));

    let mut encoder = Encoder::default();
    encoder.push(&Op::Lanes { lanes: 1 }).unwrap();
    let error = encoder.push(&Op::Vector(List::default())).unwrap_err();
    assert_eq!(
        error.to_string(),
        "at byte 0x2: Vector, operand `0`: the length must be 1, but is 0"
    );
    assert_eq!(encoder.context().lanes, 1);
    assert_eq!(encoder.into_bytes(), [0x20, 1]);
}

#[test]
fn dispatch_updates_the_context_for_methods_that_are_left_out() {
    struct Sums;

    impl<'a> Handler<'a> for Sums {
        type Output = Result<u8, OpCode>;

        fn visit_vector(&mut self, values: List<'a, u8>) -> Self::Output {
            Ok(values.iter().sum())
        }

        fn otherwise(&mut self, opcode: OpCode) -> Self::Output {
            Err(opcode)
        }
    }

    let mut decoder = Op::decode_all(&[0x20, 2, 0x31, 8, 9, 0x1f, 0x20, 0]);
    assert_eq!(decoder.dispatch(&mut Sums), Some(Ok(Err(OpCode::Lanes))));
    assert_eq!(decoder.dispatch(&mut Sums), Some(Ok(Ok(17))));
    assert_eq!(decoder.dispatch(&mut Sums).unwrap().unwrap_err().position(), Some(5));
    assert_eq!(decoder.dispatch(&mut Sums), None);
}
