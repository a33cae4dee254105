//! The Java virtual machine. The bytes are from chapter 6 of its specification.

use opcodec::{BigEndian, Bytes, Context, Encoder, ErrorKind, Instruction, List, Reader, Rel};

use crate::expect::fault;

#[derive(Debug, Clone, Copy, PartialEq, Instruction)]
#[op(format = Bytes<BigEndian>, bits = "code:8")]
enum Op<'a> {
    Nop,
    #[op(code = 0x15, bits = ["0x1a:8 index=0", "0x1b:8 index=1", "code:8 index:8", "0xc4:8 code:8 index:16"])]
    Iload {
        index: u16,
    },
    #[op(code = 0x84, bits = ["code:8 index:8 by:8", "0xc4:8 code:8 index:16 by:16"])]
    Iinc {
        index: u16,
        by: i16,
    },
    #[op(code = 0x99)]
    Ifeq(Rel<i16>),
    Ifne(Rel<i16>),
    #[op(code = 0xa7, bits = ["code:8 _0:16", "0xc8:8 _0:32"])]
    Goto(Rel<i32>),
    #[op(code = 0xaa)]
    Tableswitch {
        #[op(align = 4)]
        default: Rel<i32>,
        low: i32,
        high: i32,
        #[op(len = i64::from(high) - i64::from(low) + 1)]
        cases: List<'a, Rel<i32>>,
    },
}

#[test]
fn wide() {
    assert_bytes! {
        Op::Iload { index: 1 } => [0x1b],
        Op::Iload { index: 255 } => [0x15, 255],
        Op::Iload { index: 256 } => [0xc4, 0x15, 1, 0],
        Op::Iinc { index: 3, by: -128 } => [0x84, 3, 0x80],
        Op::Iinc { index: 3, by: 128 } => [0xc4, 0x84, 0, 3, 0, 128],
    }
    assert_eq!(Op::decode(&[0xc4, 0x15, 0, 1]), Ok(Op::Iload { index: 1 }));
    assert_eq!(fault::<Op>(&[0xc4, 0x99, 0, 0]), ErrorKind::UnknownOpcode { opcode: 0xc499_0000 });
    assert_eq!(fault::<Op>(&[0xc4]), ErrorKind::UnexpectedEnd);
}

#[test]
fn tableswitch() {
    for nops in 0..5 {
        let source = super::lines("Nop", nops) + "Tableswitch end, -1, 0, [end, +0]\nend:";
        let (code, padding) = (Op::assemble(source).unwrap(), 3 - nops % 4);
        let size = 21 + padding as i32;
        let operands = [size, -1, 0, size, 0].map(i32::to_be_bytes).concat();
        assert_eq!(code, [vec![0; nops], vec![0xaa], vec![0; padding], operands].concat());
        assert_eq!(Op::decode_all(&code).map(Result::unwrap).count(), nops + 1);
    }
    let switch = |low: i32, high: i32| [0xaa << 24, 0, low, high].map(i32::to_be_bytes).concat();
    assert_eq!(
        fault::<Op>(&switch(i32::MIN, i32::MAX)),
        ErrorKind::CountTooLarge { count: 1 << 32 }
    );
    assert!(matches!(fault::<Op>(&switch(5, 0)), ErrorKind::TooNegative { value: -4, .. }));
}

#[test]
fn alignment_counts_from_a_stated_origin() {
    struct Method {
        start: u64,
    }
    impl Context for Method {}

    #[derive(Debug, PartialEq, Instruction)]
    #[op(format = Bytes, context = Method)]
    struct Switch(#[op(align = 4, origin = cx.start)] u8);

    let mut encoder = Encoder::new(opcodec::Buffer::new(), Method { start: 7 });
    encoder.push(&Switch(9)).unwrap();
    assert_eq!(encoder.into_bytes(), [0, 0, 0, 9]);
    let (mut dirty, mut cx) = (Reader::new(&[0, 1, 0, 9]), Method { start: 7 });
    assert!(Switch::decode_from(&mut dirty.strict(), &mut cx).unwrap_err().kind().is_unknown());
    assert_eq!(Switch::decode_from(&mut dirty, &mut cx), Ok(Switch(9)));
}

#[test]
fn branches() {
    let mut code = Op::builder();
    let (top, far) = (code.label_here(), code.new_label());
    code.ifeq(far).goto(top).tableswitch(top, 0, 0, &[far.into()]);
    (0..40_000).for_each(|_| _ = code.nop());
    code.bind_label(far).goto(top);
    let built = code.finish_or_replace(&(), |op, code| {
        let (Op::Ifeq(to), past) = (op, code.new_label()) else { return };
        code.ifne(past).goto(to.label().unwrap()).bind_label(past);
    });
    let built = built.unwrap();
    assert_eq!(built.position_of(far), Some(40_028));
    let bytes = built.into_bytes();
    assert_eq!(bytes[..12], [0x9a, 0, 8, 0xc8, 0, 0, 0x9c, 0x59, 0xa7, 0xff, 0xf8, 0xaa]);
    assert_eq!(bytes[40_028..], [0xc8, 0xff, 0xff, 0x63, 0xa4]);
}

#[test]
fn properties() {
    opcodec::testing::check::<Op>();
}
