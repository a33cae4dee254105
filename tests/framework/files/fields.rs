//! The keys and types for single fields that real files need.

use opcodec::{
    BigEndian, Bytes, ErrorKind, Instruction, KeptWidth, Leb, List, LittleEndian, Operand, Sleb,
    Str, Uleb, Version, Width, Words16,
};

#[derive(Debug, Clone, PartialEq, Operand)]
struct Pair(u16, Option<u8>);

#[derive(Debug, PartialEq, Instruction)]
#[op(format = Bytes)]
enum Op<'a> {
    Sized(#[op(size = Uleb)] &'a [u8], u8),
    Open(#[op(size = u8)] Pair, u8),
    Aligned(#[op(size = u8)] Padded),
    Line(#[op(end = b'\n')] &'a str, #[op(end = b'$')] Str<'a>),
    Steps(#[op(end = 0xff)] List<'a, u16>, #[op(end = 0)] Vec<u8>),
    Mixed(u16, #[op(order = BigEndian, count = u16)] Vec<u16>, #[op(order = BigEndian)] f32),
    Wide(u8, #[op(with = Width, context = _0)] i64),
    Kept(#[op(with = Leb<32>)] KeptWidth<u32>, #[op(with = Sleb)] KeptWidth<i32>),
    KeptSize(#[op(size = Leb<32>, count = Uleb)] KeptWidth<Vec<u8>>),
    Huge(#[op(hex)] u128, #[op(order = BigEndian)] i128),
}

#[derive(Debug, PartialEq, Operand)]
struct Padded(u8, #[op(align = 4)] u8);

#[track_caller]
fn stores(text: &str, bytes: &[u8]) {
    assert_eq!(Op::assemble(text).unwrap(), bytes);
    assert_eq!(Op::disassemble(bytes).unwrap().trim(), text);
}

fn refusal(text: &str) -> String {
    Op::assemble(text).unwrap_err().iter().next().unwrap().message.clone()
}

#[test]
fn a_size_ends_any_operand() {
    stores("Sized b\"ab\", 7", b"\0\x02ab\x07");
    stores("Open 1, _, 7", &[1, 2, 1, 0, 7]);
    stores("Open 1, 2, 7", &[1, 3, 1, 0, 2, 7]);
    assert_eq!(
        Op::decode(&[1, 4, 1, 0, 2, 3, 7]).unwrap_err().kind(),
        ErrorKind::LeftOver { units: 1 }
    );
    assert!(Op::decode(&[1, 3, 1]).unwrap_err().is_incomplete());
    assert!(!Op::decode(&[1, 1, 1, 0, 0]).unwrap_err().is_incomplete());
}

#[test]
fn a_size_of_any_width_is_written_in_any_room() {
    for length in [0, 60, 127, 128, 5000, 16_383, 16_384] {
        let data: Vec<u8> = (0..length).map(|index| index as u8).collect();
        let op = Op::Sized(&data, 7);
        let bytes = Op::encode_all([&op]).unwrap();
        assert_eq!(Op::decode(&bytes).unwrap(), op);
        assert_eq!(op.encode_into(&mut vec![0; bytes.len()], &()).unwrap(), bytes);
    }
}

#[test]
fn alignment_inside_a_size_counts_from_its_start() {
    stores("Aligned 1, 2", &[2, 5, 1, 0, 0, 0, 2]);
}

#[test]
fn a_chosen_byte_ends_a_string_or_a_list() {
    stores("Line \"a\\0\", \"b\"", b"\x03a\0\nb$");
    stores("Steps [65281, 2], [5]", &[4, 1, 0xff, 2, 0, 0xff, 5, 0]);
    for text in ["Line \"\\n\", \"\"", "Steps [255], []", "Steps [], [1, 0]"] {
        assert!(refusal(text).ends_with("would be read as the byte that ends it"), "{text}");
    }
    assert!(Op::decode(b"\x03a\nb").unwrap_err().is_incomplete());
}

#[test]
fn one_field_can_have_another_byte_order() {
    stores("Mixed 1, [2], 1.0", &[5, 1, 0, 0, 1, 0, 2, 0x3f, 0x80, 0, 0]);

    #[derive(Debug, PartialEq, Instruction)]
    #[op(format = Words16<BigEndian>)]
    struct Little<'a>(#[op(order = LittleEndian, count = u16)] List<'a, u16>);

    let bytes = [0, 0, 2, 0, 3, 0, 4, 0];
    assert_eq!(Little::decode(&bytes).unwrap(), Little(List::new(&[3, 4])));
    assert_eq!(Little::encode_all([Little::decode(&bytes).unwrap()]).unwrap(), bytes);
}

#[test]
fn a_width_can_come_from_the_context() {
    stores("Wide 24, -2", &[6, 24, 0xfe, 0xff, 0xff]);
    assert!(refusal("Wide 8, 128").ends_with("128 does not fit in 8 signed bits"));
    assert!(Op::decode(&[6, 65, 0, 0, 0, 0, 0, 0, 0, 0, 0]).is_err());
}

#[test]
fn leb128_keeps_its_width() {
    stores("Kept 3~5, -1~2", &[7, 0x83, 0x80, 0x80, 0x80, 0, 0xff, 0x7f]);
    stores("Kept 128, 64", &[7, 0x80, 1, 0xc0, 0]);
    stores("KeptSize [9]~3", &[8, 0x82, 0x80, 0, 1, 9]);
    assert_eq!(Op::assemble("Kept 70000~2, 0").unwrap(), [7, 0xf0, 0xa2, 4, 0]);
    assert!(refusal("Kept 1~6, 0").ends_with("6 bytes are more than this LEB128 number can have"));

    #[derive(Instruction)]
    #[op(format = Bytes)]
    struct NoLeb(KeptWidth<u16>);
    let refusal = NoLeb::assemble("NoLeb 1~2").unwrap_err().to_string();
    assert!(refusal.contains("starts with no LEB128 number"));
}

#[test]
fn leb128_of_every_width_agrees_with_wide_arithmetic() {
    fn check<T: opcodec::Integer, const BITS: u32>(bytes: &[u8]) {
        let length = bytes.iter().position(|&byte| byte < 0x80).unwrap() + 1;
        let raw =
            bytes[..length].iter().rfold(0i128, |value, byte| value << 7 | i128::from(byte & 0x7f));
        let value = if T::SIGNED { raw << (128 - 7 * length) >> (128 - 7 * length) } else { raw };
        let range = if T::SIGNED { -(1 << (BITS - 1))..1 << (BITS - 1) } else { 0..1i128 << BITS };
        let is_valid = length as u32 <= BITS.div_ceil(7) && range.contains(&value);
        let read =
            <Leb<BITS> as opcodec::IntCodec>::read::<T, Bytes>(&mut opcodec::Reader::new(bytes));
        assert_eq!(read.ok().map(|it| it.to_i128()), is_valid.then_some(value), "{bytes:x?}");
    }
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..20_000 {
        let mut bytes: Vec<_> = (0..random.usize(..11)).map(|_| random.u8(0x80..)).collect();
        bytes.push([0, 1, 7, 8, 0x0f, 0x10, 0x40, 0x70, 0x78, 0x7e, 0x7f][random.usize(..11)]);
        check::<u32, 32>(&bytes);
        check::<i32, 32>(&bytes);
        check::<i64, 33>(&bytes);
        check::<u64, 64>(&bytes);
        check::<i64, 64>(&bytes);
        check::<i8, 7>(&bytes);
        check::<u8, 1>(&bytes);
    }
}

#[test]
fn integers_can_have_128_bits() {
    let bytes =
        [&[9], &(1u128 << 127 | 5).to_le_bytes()[..], &(i128::MIN + 1).to_be_bytes()].concat();
    stores(
        "Huge 0x80000000000000000000000000000005, -170141183460469231731687303715884105727",
        &bytes,
    );
    let owned = opcodec::Owned::new(&Op::decode(&bytes).unwrap());
    assert_eq!(owned, serde_json::from_str(&serde_json::to_string(&owned).unwrap()).unwrap());
    assert_eq!(refusal("Huge -1, 0"), "the number cannot be negative");
    assert_eq!(
        refusal("Huge 0, 0x80000000000000000000000000000000"),
        "the number is too large for its type"
    );
}

#[test]
fn a_field_can_come_and_go_with_versions() {
    #[derive(Debug, PartialEq, Instruction)]
    #[op(format = Bytes, context = Version)]
    struct Load {
        size: u8,
        #[op(versions = 2.., default = size)]
        alignment: u8,
        #[op(versions = ..3)]
        spare: u8,
    }

    let read = |bytes: &[u8], version| Load::peek(&opcodec::Reader::new(bytes), &Version(version));
    assert_eq!(read(&[0, 4, 9], 1), Ok(Load { size: 4, alignment: 4, spare: 9 }));
    assert_eq!(read(&[0, 4, 9], 3), Ok(Load { size: 4, alignment: 9, spare: 0 }));
    let load = Load { size: 4, alignment: 8, spare: 0 };
    assert_eq!(load.encode_into(&mut [0; 4], &Version(2)), Ok(&[0, 4, 8, 0][..]));
    let refusal = load.encode_into(&mut [0; 4], &Version(1)).unwrap_err().to_string();
    assert_eq!(
        refusal,
        "at byte 0x0: Load, operand `alignment`: a field that version 1 lacks has another value than its default"
    );
}

#[test]
fn random_operands_come_back() {
    assert_eq!(opcodec::testing::check::<Op>().missed, [""; 0]);
}

#[test]
fn lists_that_could_run_together_have_brackets() {
    #[derive(Instruction)]
    #[op(format = Bytes, syntax = Assignment)]
    enum Op {
        Call(#[op(count = u8)] Vec<u8>, #[op(count = u8)] Vec<u8>),
        Rows(#[op(count = u8, with = opcodec::Counted<u8>)] Vec<Vec<u8>>),
        Sum(#[op(count = u8)] Vec<u8>, u8),
    }

    assert_eq!(Op::Call(vec![1], vec![]).to_string(), "Call [1] []");
    assert_eq!(Op::Rows(vec![vec![1], vec![2, 3]]).to_string(), "Rows [[1] [2 3]]");
    assert_eq!(Op::Sum(vec![1, 2], 3).to_string(), "Sum 1 2 3");
}
