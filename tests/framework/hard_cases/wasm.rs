//! WebAssembly. The bytes are from `llvm-mc -triple=wasm32 -show-encoding` and the specification.

use opcodec::{
    Bytes, Codec, Context, Error, ErrorKind, Instruction, IntCodec, Leb, List, MinimalLeb, Operand,
    PaddedLeb, Reader, Stream, Tagged, Writer,
};

use crate::expect::{bytes_in, fault, invalid, refusal};

#[derive(Debug, Clone, Copy, Default)]
struct Features {
    memory64: bool,
    no_simd: bool,
}

impl Context for Features {}

#[derive(Debug, Clone, Copy, PartialEq, Instruction)]
#[op(format = Bytes, context = Features)]
enum Op<'a> {
    #[op(code = 0x02)]
    Block(BlockType),
    #[op(code = 0x0e)]
    BrTable {
        #[op(count = Leb<32>, with = Leb<32>)]
        depths: List<'a, u32>,
        #[op(with = Leb<32>)]
        default: u32,
    },
    #[op(code = 0x10)]
    Call(#[op(with = PaddedLeb<32>)] u32),
    #[op(code = 0x20)]
    LocalGet(#[op(with = Leb<32>)] u32),
    LocalSet(#[op(with = MinimalLeb<32>)] u32),
    #[op(code = 0x28, require = cx.memory64 || offset <= u32::MAX.into())]
    I32Load {
        align: Align,
        #[op(with = Leb<64>)]
        offset: u64,
    },
    #[op(code = 0x41)]
    I32Const(#[op(with = Leb<32>)] i32),
    I64Const(#[op(with = Leb<64>)] i64),
    #[op(code = 0xfc)]
    Misc(#[op(nested, context = ())] Misc),
    #[op(require = !cx.no_simd)]
    Simd(#[op(nested, context = ())] Simd),
}

#[derive(Debug, Clone, Copy, PartialEq, Instruction)]
#[op(format = Tagged<Bytes, Leb<32>>)]
enum Misc {
    I32TruncSatF32S,
}

#[derive(Debug, Clone, Copy, PartialEq, Instruction)]
#[op(format = Tagged<Bytes, Leb<32>>)]
enum Simd {
    #[op(code = 174)]
    I32x4Add,
}

#[derive(Debug, Clone, Copy, PartialEq, Operand)]
enum Align {
    #[op(bits = "00 log2:6")]
    Default { log2: u8 },
    #[op(bits = "01 log2:6")]
    Indexed {
        log2: u8,
        #[op(with = Leb<32>)]
        memory: u32,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Operand)]
#[op(with = TypeOrIndex)]
enum BlockType {
    Empty,
    I32,
    Index(u32),
}

/// The one codec here that is written by hand: the first byte is a type, or starts an index.
enum TypeOrIndex {}

impl<S: Stream, C> Codec<'_, BlockType, S, C> for TypeOrIndex {
    fn decode(reader: &mut Reader<'_, S>, _: &C) -> Result<BlockType, Error> {
        match { *reader }.read(8)? {
            0x40 => reader.skip(1).and(Ok(BlockType::Empty)),
            0x7f => reader.skip(1).and(Ok(BlockType::I32)),
            _ => u32::try_from(Leb::<33>::read::<i64, S>(reader)?)
                .map(BlockType::Index)
                .map_err(|_| invalid("a type index is negative").into()),
        }
    }

    fn encode(value: &BlockType, writer: &mut Writer<'_, S>, _: &C) -> Result<(), Error> {
        match *value {
            BlockType::Empty => writer.write(0x40, 8),
            BlockType::I32 => writer.write(0x7f, 8),
            BlockType::Index(index) => Leb::<33>::write(writer, &i64::from(index)),
        }
    }
}

#[test]
fn prefixes() {
    assert_bytes! {
        Op::Simd(Simd::I32x4Add) => [0xfd, 0xae, 0x01],
        Op::Misc(Misc::I32TruncSatF32S) => [0xfc, 0x00],
    }
    assert_eq!(Op::decode(&[0xfc, 0x80, 0x00]), Ok(Op::Misc(Misc::I32TruncSatF32S)));
    let mut without = Features { no_simd: true, ..Features::default() };
    let error = Op::decode_from(&mut Reader::new(&[0xfd, 0xae, 0x01]), &mut without).unwrap_err();
    assert_eq!(error.to_string(), "at byte 0x0: Simd: it requires `!cx.no_simd`");
    assert_eq!(Op::Simd(Simd::I32x4Add).encoded_size(&without), Err(error));
}

#[test]
fn lebs_that_are_not_minimal() {
    assert_bytes! {
        Op::I32Const(-129) => [0x41, 0xff, 0x7e],
        Op::I32Const(i32::MIN) => [0x41, 0x80, 0x80, 0x80, 0x80, 0x78],
        Op::I64Const(i64::MAX) => [0x42, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0],
        Op::LocalGet(u32::MAX) => [0x20, 0xff, 0xff, 0xff, 0xff, 0x0f],
        Op::Call(3) => [0x10, 0x83, 0x80, 0x80, 0x80, 0x00],
    }
    assert_eq!(Op::decode(&[0x20, 0x83, 0x00]), Ok(Op::LocalGet(3)));
    assert_eq!(fault::<Op>(&[0x21, 0x83, 0x00]), invalid("a LEB128 number has spare bytes"));
    let too_long = invalid("a LEB128 number has more bytes than its width allows");
    assert_eq!(fault::<Op>(&[0x20, 0x80, 0x80, 0x80, 0x80, 0x80, 0x00]), too_long);
    let too_wide = invalid("a LEB128 number has bits past its width");
    assert_eq!(fault::<Op>(&[0x20, 0x80, 0x80, 0x80, 0x80, 0x10]), too_wide);
    assert_eq!(fault::<Op>(&[0x41, 0xff, 0xff, 0xff, 0xff, 0x4f]), too_wide);
    // A listing keeps the bytes, where the value alone would not.
    assert_eq!(Op::assemble(Op::disassemble(&[0x20, 0x83, 0]).unwrap()).unwrap(), [0x20, 0x83, 0]);
}

#[test]
fn br_table() {
    assert_bytes!(Op::BrTable { depths: List::new(&[0, 1]), default: 0 } => [0x0e, 2, 0, 1, 0]);
    assert_eq!(fault::<Op>(&[0x0e, 0x7f, 0]), ErrorKind::CountTooLarge { count: 127 });
}

#[test]
fn block_types() {
    assert_bytes! {
        Op::Block(BlockType::Empty) => [0x02, 0x40],
        Op::Block(BlockType::I32) => [0x02, 0x7f],
        Op::Block(BlockType::Index(64)) => [0x02, 0xc0, 0x00],
        Op::Block(BlockType::Index(u32::MAX)) => [0x02, 0xff, 0xff, 0xff, 0xff, 0x0f],
    }
    assert_eq!(fault::<Op>(&[0x02, 0xff, 0x7f]), invalid("a type index is negative"));
}

#[test]
fn memarg() {
    let (align, indexed) = (Align::Default { log2: 2 }, Align::Indexed { log2: 2, memory: 1 });
    assert_bytes! {
        Op::I32Load { align, offset: 300 } => [0x28, 0x02, 0xac, 0x02],
        Op::I32Load { align: indexed, offset: 0 } => [0x28, 0x42, 0x01, 0x00],
    }
    let far = Op::I32Load { align, offset: 1 << 32 };
    assert!(matches!(refusal(far), ErrorKind::Unmet { .. }));
    let memory64 = Features { memory64: true, ..Features::default() };
    bytes_in(memory64, far, &[0x28, 0x02, 0x80, 0x80, 0x80, 0x80, 0x10]);
}

#[test]
fn properties() {
    opcodec::testing::check::<Op>();
}
