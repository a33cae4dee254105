//! The hardest operand of SPIR-V, of LLVM bitcode and of PDL bytecode, each in miniature.

use std::collections::HashMap;

use opcodec::{
    Bytes, Context, Error, ErrorKind, Instruction, LengthAndOpcode, List, Operand, Words16,
};

use crate::expect::{bytes_in, fault, invalid, program, refusal};

#[test]
fn a_switch_takes_its_literal_width_from_the_selector() {
    #[derive(Default)]
    struct Widths(HashMap<u8, u8>);

    impl Context for Widths {}

    impl Widths {
        fn of(&self, id: u8) -> Result<u8, Error> {
            let unknown = ErrorKind::UnknownValue { of: "id", value: id.into() };
            Ok(*self.0.get(&id).ok_or(unknown)?)
        }
    }

    #[derive(Debug, Clone, PartialEq, Operand)]
    #[op(context = u8, select = *cx)]
    enum Literal {
        #[op(code = 8)]
        Narrow(u8),
        #[op(code = 16)]
        Wide(u16),
    }

    #[derive(Debug, Clone, PartialEq, Operand)]
    #[op(context = u8)]
    struct Case(Literal, u8);

    #[derive(Debug, PartialEq, Instruction)]
    #[op(format = LengthAndOpcode<Bytes, 4>, context = Widths)]
    enum Op<'a> {
        #[op(then = _ = cx.0.insert(id, width))]
        Define { id: u8, width: u8 },
        Switch {
            selector: u8,
            #[op(each = cx.of(selector)?)]
            cases: List<'a, Case, u8>,
        },
    }

    // The lists are compared once the decoder has ended, so the first must remember its width.
    let ops = [
        Op::Define { id: 1, width: 16 },
        Op::Switch { selector: 1, cases: List::new(&[Case(Literal::Wide(0x102), 7)]) },
        Op::Define { id: 1, width: 8 },
        Op::Switch { selector: 1, cases: List::new(&[Case(Literal::Narrow(2), 7)]) },
    ];
    program(&ops, &[0x30, 1, 16, 0x51, 1, 2, 1, 7, 0x30, 1, 8, 0x41, 1, 2, 7]);
    assert_eq!(fault::<Op>(&[0x21, 4]), ErrorKind::UnknownValue { of: "id", value: 4 });
}

#[test]
fn only_a_forward_reference_carries_its_type() {
    #[derive(Default)]
    struct Values(u8);

    impl Context for Values {}

    #[derive(Debug, PartialEq, Operand)]
    #[op(context = Values)]
    struct Typed {
        id: u8,
        #[op(when = id >= cx.0)]
        ty: Option<u8>,
    }

    #[derive(Debug, PartialEq, Instruction)]
    #[op(format = Bytes, context = Values, then = cx.0 += 1)]
    struct Negate(Typed);

    let negate = |id, ty| Negate(Typed { id, ty });
    program(&[negate(1, Some(9)), negate(0, None), negate(1, None)], &[0, 1, 9, 0, 0, 0, 1]);
    assert_eq!(refusal(negate(0, None)), invalid("it must be present, as its condition holds"));
}

#[test]
fn an_opcode_holds_an_index_and_a_table_holds_a_length() {
    struct Constants<'t>(&'t [&'t [u32]]);

    impl Context for Constants<'_> {}

    #[derive(Debug, PartialEq, Instruction)]
    #[op(format = Words16, context = Constants<'a>)]
    enum Op<'a> {
        GetOperand(#[op(fold = 0..4, escape)] u32, u16),
        Switch {
            cases: u16,
            #[op(len = cx.0.get(usize::from(cases)).map_or(0, |cases| cases.len()) + 1)]
            targets: List<'a, u16>,
        },
    }

    let table = || Constants(&[&[], &[70]]);
    bytes_in(table(), Op::GetOperand(3, 9), &[3, 0, 9, 0]);
    bytes_in(table(), Op::GetOperand(4, 9), &[4, 0, 4, 0, 0, 0, 9, 0]);
    let switch = Op::Switch { cases: 1, targets: List::new(&[6, 7]) };
    bytes_in(table(), switch, &[5, 0, 1, 0, 6, 0, 7, 0]);
}
