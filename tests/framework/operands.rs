//! Each kind of operand.

use opcodec::{
    BigEndian, Bits, Bytes, Codec, Error, ErrorKind, Fixed, Instruction, LengthAndOpcode, List,
    Operand, Reader, SignedVbr, Sleb, Str, Tagged, ToEnd, Uleb, Vbr, Words16, Words32, Words64,
    Writer,
};

use crate::expect::{fault, invalid, refusal};

/// An instruction with nothing before its operand but a zero byte.
#[derive(Debug, PartialEq, Instruction)]
#[op(format = ToEnd<Bytes>)]
struct One<T>(T);

#[test]
fn numbers_take_their_full_width() {
    assert_bytes! {
        One(true) => [0, 1],
        One(0x0102u16) => [0, 2, 1],
        One(-2i32) => [0, 0xfe, 0xff, 0xff, 0xff],
        One(1u64 << 56) => [0, 0, 0, 0, 0, 0, 0, 0, 1],
        One(1.0f32) => [0, 0, 0, 0x80, 0x3f],
        One(-2.0f64) => [0, 0, 0, 0, 0, 0, 0, 0, 0xc0],
        One([1i8, -1]) => [0, 1, 0xff],
    }
    assert_eq!(fault::<One<bool>>(&[0, 2]), ErrorKind::TooWide { value: 2, bits: 1 });
    let signalling_nan = [0, 1, 0, 0x80, 0x7f];
    assert_eq!(One::encode_all(One::<f32>::decode(&signalling_nan)).unwrap(), signalling_nan);
}

#[test]
fn leb128_is_read_in_any_length_and_written_in_the_shortest() {
    #[derive(Debug, PartialEq, Operand)]
    struct Lebs(#[op(with = Uleb)] usize, #[op(with = Sleb)] i8);

    assert_bytes!(One(Lebs(624_485, 64)) => [0, 0xe5, 0x8e, 0x26, 0xc0, 0]);
    assert_eq!(One::decode(&[0, 0x83, 0, 0xff, 0x7f]), Ok(One(Lebs(3, -1))));
    assert_eq!(fault::<One<Lebs>>(&[0, 0, 0x80, 1]), ErrorKind::TooWide { value: 128, bits: 7 });
}

#[test]
fn a_bit_stream_packs_its_fields() {
    #[derive(Debug, PartialEq, Instruction)]
    #[op(format = Tagged<Bits, Fixed<2>>)]
    enum Op<'a> {
        Numbers(bool, #[op(with = Vbr<4>)] u32, #[op(with = SignedVbr<5>)] i64),
        Packed(#[op(count = Fixed<3>, with = Fixed<3>)] List<'a, u8>),
        Blob(#[op(count = Fixed<3>)] &'a [u8], bool),
    }

    assert_bytes! {
        Op::Numbers(true, 27, -3) => [0b1101_1100, 0b0011_1001],
        Op::Packed(List::new(&[7, 0, 5])) => [0b1110_1101, 0b0010_1000],
        Op::Blob(b"hi", true) => [0b0000_1010, b'h', b'i', 1],
    }
}

#[test]
fn words_follow_their_byte_order() {
    #[derive(Debug, PartialEq, Instruction)]
    #[op(format = LengthAndOpcode<Words32<BigEndian>, 16>, code = 5)]
    struct Big(u64, i8);

    #[derive(Debug, PartialEq, Instruction)]
    #[op(format = Words64, code = 5)]
    struct Wide(u16);

    assert_bytes! {
        Big(0x1_0000_0002, -2) => [0, 4, 0, 5, 0, 0, 0, 1, 0, 0, 0, 2, 0xff, 0xff, 0xff, 0xfe],
        Wide(0x0102) => [5, 0, 0, 0, 0, 0, 0, 0, 2, 1, 0, 0, 0, 0, 0, 0],
    }
}

#[test]
fn strings_end_at_nul_or_have_a_length() {
    #[derive(Debug, PartialEq, Operand)]
    struct Texts<'a>(#[op(count = u8)] &'a str, #[op(len = 2)] String, #[op(rest)] Str<'a>);

    assert_bytes! {
        One("é") => [0, 0xc3, 0xa9, 0],
        One(String::new()) => [0, 0],
        One(Str::new(b"\xff")) => [0, 0xff, 0],
        One(Texts("\0", "ab".into(), "cd".into())) => *b"\0\x01\0abcd",
    }
    assert_eq!(refusal(One("a\0")), invalid("a string that ends at NUL cannot hold one"));
    assert_eq!(fault::<One<&str>>(&[0, 0xff, 0]), invalid("the string is not UTF-8"));
    assert_eq!(fault::<One<&str>>(&[0, b'a']), ErrorKind::UnexpectedEnd);
}

#[test]
fn a_str_keeps_its_padding() {
    #[derive(Instruction)]
    #[op(format = Words32)]
    struct Name<'a>(Str<'a>);

    let bytes = b"\0\0\0\0a\0xy";
    assert_eq!(Name::decode(bytes).unwrap().0, "a");
    assert_eq!(Name::encode_all(Name::decode(bytes)).unwrap(), bytes);
}

#[derive(Debug, PartialEq, Instruction)]
#[op(format = LengthAndOpcode<Words16, 8>)]
enum Framed<'a> {
    Wait(u8, Option<u8>, #[op(with = Uleb)] Option<u32>),
    Call(List<'a, u16>),
    Raw(&'a [u8]),
}

#[test]
fn trailing_operands_fill_the_stated_length() {
    assert_bytes! {
        Framed::Wait(7, None, None) => [0, 2, 7, 0],
        Framed::Wait(7, Some(8), Some(128)) => [0, 5, 7, 0, 8, 0, 0x80, 0, 1, 0],
        Framed::Call(List::default()) => [1, 1],
        Framed::Call(List::new(&[1, 2])) => [1, 3, 1, 0, 2, 0],
        Framed::Raw(b"ab") => [2, 2, b'a', b'b'],
    }
}

#[test]
fn what_would_read_back_as_another_value_is_refused() {
    #[derive(Debug, PartialEq, Operand)]
    struct Tail(u8, Option<u8>);

    let gap = "it follows an absent or open-ended operand, and would be read as that one";
    assert_eq!(refusal(Framed::Wait(7, None, Some(1))), invalid(gap));
    assert_eq!(refusal(One([Tail(1, None), Tail(2, None)])), invalid(gap));
    assert_eq!(refusal(One(vec![Tail(1, None), Tail(2, None)])), invalid(gap));
    assert_bytes!(One([Some(1u8), None, None]) => [0, 1]);
    let odd = "bytes that run to the end must fill whole units";
    assert_eq!(refusal(Framed::Raw(b"a")), invalid(odd));
    let long = Framed::Call(List::new(&[0; 255]));
    assert_eq!(refusal(long), ErrorKind::TooLong { length: 256, limit: 255 });
    let empty = "an element or optional operand must take at least one unit";
    assert_eq!(refusal(One(vec![[0u8; 0]])), invalid(empty));
    assert_eq!(fault::<One<Vec<[u8; 0]>>>(&[0, 0]), invalid(empty));
}

#[test]
fn a_stated_length_must_match_the_operands() {
    assert_eq!(fault::<Framed>(&[0, 0]), ErrorKind::BadLength { length: 0 });
    assert_eq!(fault::<Framed>(&[0, 1, 7, 0]), ErrorKind::TooShort);
    assert_eq!(fault::<Framed>(&[0, 3, 7, 0]), ErrorKind::UnexpectedEnd);
    assert_eq!(fault::<Framed>(&[0, 5, 1, 0, 2, 0, 3, 0, 4, 0]), ErrorKind::LeftOver { units: 1 });
}

#[test]
fn earlier_fields_give_lengths_and_conditions() {
    #[derive(Debug, PartialEq, Operand)]
    struct Table(u8, #[op(len = _0 / 2)] Vec<u8>, #[op(when = _0 % 2 == 1)] Option<u8>, u8);

    assert_bytes!(One(Table(4, vec![5, 6], None, 9)) => [0, 4, 5, 6, 9]);
    assert_bytes!(One(Table(1, vec![], Some(8), 9)) => [0, 1, 8, 9]);
    let refused = |first, extra| refusal(One(Table(first, vec![], extra, 9)));
    assert_eq!(refused(2, None), ErrorKind::WrongLength { expected: 1, found: 0 });
    assert_eq!(refused(1, None), invalid("it must be present, as its condition holds"));
    assert_eq!(refused(0, Some(1)), invalid("it must be absent, as its condition does not hold"));
}

#[test]
fn an_enum_is_its_tag_and_then_its_parameters() {
    #[derive(Debug, PartialEq, Operand)]
    #[repr(u16)]
    enum Mode {
        Plain = 0x100,
        Sized { x: u8, y: u8 },
    }

    #[derive(Debug, PartialEq, Operand)]
    #[op(tag = Uleb, reserved = ..127)]
    enum Index {
        Small(#[op(fold = 0..2, escape)] u8),
    }

    assert_bytes! {
        One(Mode::Plain) => [0, 0, 1],
        One(Mode::Sized { x: 3, y: 4 }) => [0, 1, 1, 3, 4],
        One(Index::Small(0)) => [0, 127],
        One(Index::Small(9)) => [0, 0x81, 1, 9],
    }
    assert_eq!(fault::<One<Mode>>(&[0, 7, 0]), ErrorKind::UnknownValue { of: "Mode", value: 7 });
}

#[test]
fn a_mask_is_its_bits_and_then_their_parameters() {
    #[derive(Debug, PartialEq, Operand)]
    #[op(mask = u16)]
    struct Access {
        volatile: bool,
        #[op(with = Uleb)]
        aligned: Option<u32>,
        #[op(bit = 8)]
        scope: Option<u8>,
    }

    let access = |volatile, aligned, scope| One(Access { volatile, aligned, scope });
    assert_bytes! {
        access(false, None, None) => [0, 0, 0],
        access(true, None, Some(7)) => [0, 1, 1, 7],
        access(false, Some(128), Some(7)) => [0, 2, 1, 0x80, 1, 7],
    }
    assert_eq!(fault::<One<Access>>(&[0, 5, 0]), ErrorKind::UnknownBits { of: "Access", bits: 4 });
}

/// Zero for `None`, and otherwise one more than the value.
struct PlusOne;

impl Codec<'_, Option<u8>, Bytes> for PlusOne {
    fn decode(reader: &mut Reader<'_, Bytes>, (): &()) -> Result<Option<u8>, Error> {
        Ok((reader.read(8)? as u8).checked_sub(1))
    }

    fn encode(value: &Option<u8>, writer: &mut Writer<'_, Bytes>, (): &()) -> Result<(), Error> {
        writer.write(value.map_or(0, |value| u64::from(value) + 1), 8)
    }
}

#[test]
fn a_codec_can_take_a_whole_option_or_a_whole_type() {
    #[derive(Debug, PartialEq, Operand)]
    #[op(with = Uleb)]
    struct Id(u32);

    #[derive(Debug, PartialEq, Operand)]
    #[op(stream = Bytes)]
    struct Link(#[op(whole, with = PlusOne)] Option<u8>, Id, #[op(with = u16)] Id);

    assert_bytes!(One(Link(None, Id(128), Id(1))) => [0, 0, 0x80, 1, 1, 0]);
    assert_bytes!(One(Link(Some(4), Id(0), Id(0))) => [0, 5, 0, 0, 0]);
}
