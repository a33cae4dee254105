//! Visitors that skip the operands of the instructions that they have no method for.

use opcodec::{Bytes, Context, Error, Instruction, LengthAndOpcode, List};

#[derive(Default)]
struct Lanes(u8);

impl Context for Lanes {}

#[derive(Debug, Instruction)]
#[op(format = LengthAndOpcode<Bytes, 4>, context = Lanes)]
enum Op<'a> {
    #[op(then = cx.0 = lanes)]
    Set {
        tag: u8,
        lanes: u8,
        exact: bool,
    },
    #[op(then = cx.0 = 0)]
    Reset(bool),
    Vector(#[op(len = cx.0)] List<'a, u8>),
    Flag(bool),
    #[op(unknown, then = cx.0 = 1)]
    Other(u8, &'a [u8]),
}

#[derive(Default)]
struct Seen(Vec<String>);

#[opcodec::skip_others]
impl<'a> OpVisitor<'a> for Seen {
    type Output = ();

    fn visit_vector(&mut self, values: List<'a, u8>) {
        self.0.push(format!("{values:?}"));
    }

    fn otherwise(&mut self, opcode: Option<OpCode>) {
        self.0.push(opcode.map_or("?", OpCode::name).into());
    }
}

fn seen(code: &[u8]) -> Result<String, Error> {
    let (mut decoder, mut seen) = (Op::decode_all(code), Seen::default());
    while let Some(outcome) = decoder.dispatch(&mut seen) {
        outcome?;
    }
    Ok(seen.0.join(" "))
}

#[test]
fn a_skipped_instruction_changes_the_context_and_is_not_checked() {
    let code = [0x40, 0, 2, 9, 0x32, 5, 6, 0x23, 9, 0x21, 9, 0x12, 0x19, 0x22, 7];
    assert!(Op::decode(&code).is_err());
    assert_eq!(seen(&code).unwrap(), "Set [5, 6] Flag Reset [] ? [7]");
}

#[test]
fn what_cannot_be_skipped_has_its_exact_error() {
    for code in [&[0x20, 0][..], &[0x33, 1], &[0x03], &[0x22, 1]] {
        assert_eq!(seen(code), Err(Op::decode(code).unwrap_err()));
    }
}
