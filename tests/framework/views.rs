//! Lists and views stay in the input, and must decode later as they did when they were checked.

use opcodec::{
    Bits, Buffer, Bytes, Decoder, Encoder, Fixed, Instruction, List, Operand, Owned, Tagged, Uleb,
    View, Words32,
};

#[test]
fn a_list_and_a_view_take_three_words_and_their_context() {
    let word = size_of::<usize>();
    assert_eq!(size_of::<List<u32>>(), 3 * word);
    assert_eq!(size_of::<View<[u64; 100]>>(), 3 * word);
    assert_eq!(size_of::<List<u32, usize>>(), 4 * word);
}

#[derive(Debug, Clone, Copy, PartialEq, Operand)]
struct Slot(u8, #[op(align = 64)] u8);

#[derive(Debug, Clone, Copy, PartialEq, Instruction)]
#[op(format = Bytes)]
enum Padded<'a> {
    Nop,
    Many(#[op(count = u8)] List<'a, Slot>),
    One(#[op(view)] View<'a, Slot>),
}

#[test]
fn aligned_elements_decode_at_every_position() {
    let slots = [Slot(1, 2), Slot(3, 4)];
    for nops in 0..300 {
        for op in [Padded::Many(List::new(&slots)), Padded::One(View::new(&slots[1]))] {
            let bytes = Padded::encode_all([&vec![Padded::Nop; nops][..], &[op]].concat()).unwrap();
            assert_eq!(bytes.len() % 64, 1);
            assert_eq!(Padded::decode_all(&bytes).last(), Some(Ok(op)), "after {nops}");
        }
    }
}

#[test]
fn an_alignment_that_a_list_cannot_keep_is_an_error() {
    #[derive(Debug, Clone, Operand)]
    struct Page(#[op(align = 128)] u8);

    #[derive(Debug, Instruction)]
    #[op(format = Bytes)]
    struct Pages<'a>(#[op(count = u8)] List<'a, Page>);

    let bytes = Pages::encode_all([Pages(List::new(&[Page(1)]))]).unwrap();
    let error = Pages::decode(&bytes).unwrap_err().to_string();
    assert!(error.contains("128 is no alignment for a `List`"), "{error}");
}

#[test]
fn a_list_of_bits_ends_where_its_elements_do() {
    #[derive(Debug, Clone, Copy, PartialEq, Instruction)]
    #[op(format = Tagged<Bits, Fixed<1>>)]
    enum Op<'a> {
        Nop,
        Run(#[op(count = Fixed<4>, with = Fixed<3>)] List<'a, u8>),
    }

    let values = [7, 0, 5, 0, 0, 1, 6, 0, 0];
    for (nops, length) in (0..70).flat_map(|nops| (0..=9).map(move |length| (nops, length))) {
        let mut encoder = Encoder::new(Buffer::new(), ());
        let program = [&vec![Op::Nop; nops][..], &[Op::Run(List::new(&values[..length])), Op::Nop]];
        program.concat().iter().for_each(|op| encoder.push(op).unwrap());
        let decoded = Decoder::<Op>::new(encoder.buffer().reader(), ()).nth(nops);
        let Some(Ok(Op::Run(run))) = decoded else { panic!("{decoded:?}") };
        assert_eq!(run.iter().collect::<Vec<_>>(), values[..length]);
        assert_eq!((run.len(), run.is_empty()), (length, length == 0));
    }
}

#[test]
fn length_and_index_agree_with_iteration_for_each_sort_of_element() {
    #[derive(Instruction)]
    #[op(format = Bytes)]
    struct Lists<'a>(#[op(count = u8)] List<'a, u32>, #[op(count = u8, with = Uleb)] List<'a, u32>);

    for values in [&[][..], &[1, 2, 3], &[1, 300, 70_000, 4]] {
        let bytes = Lists::encode_all([Lists(List::new(values), List::new(values))]).unwrap();
        let decoded = Lists::decode(&bytes).unwrap();
        let owned = Owned::new(&decoded);
        for list in [decoded.0, decoded.1, owned.get().1] {
            assert_eq!(list.len(), values.len());
            for index in (0..6).chain([usize::MAX]) {
                let mut rest = list.iter();
                assert_eq!(rest.nth(index), values.get(index).copied());
                assert_eq!(rest.len(), values.len().saturating_sub(index).saturating_sub(1));
            }
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Operand)]
#[op(context = bool, select = u8::from(*cx))]
enum Lanes {
    Absent,
    Given([u32; 3]),
}

#[derive(Debug, PartialEq, Instruction)]
#[op(format = Words32, name = "Op")]
struct Viewing<'a>(bool, #[op(view, context = _0)] View<'a, Lanes, bool>);

#[derive(Instruction)]
#[op(format = Words32, name = "Op")]
struct Holding(bool, #[op(context = _0)] Lanes);

#[test]
fn a_view_has_the_bytes_the_text_and_the_errors_of_its_value() {
    for (is_given, lanes) in [(false, Lanes::Absent), (true, Lanes::Given([1, 2, 3]))] {
        let (viewing, holding) = (Viewing(is_given, View::new(&lanes)), Holding(is_given, lanes));
        let bytes = Holding::encode_all([&holding]).unwrap();
        let decoded = Viewing::decode(&bytes).unwrap();
        assert_eq!(decoded.1.get(), lanes);
        assert_eq!(Owned::new(&decoded).get(), viewing);
        assert_eq!(Viewing::encode_all([&viewing, &decoded]).unwrap(), bytes.repeat(2));
        assert_eq!(decoded.to_string(), holding.to_string());
        assert_eq!(Viewing::assemble(Holding::disassemble(&bytes).unwrap()).unwrap(), bytes);
        let cut = &bytes[..bytes.len() - 1];
        assert_eq!(Viewing::decode(cut).err(), Holding::decode(cut).err());
    }
}

#[test]
fn decoded_instructions_mix_with_ones_that_borrow_for_less_long() {
    #[derive(Clone, Copy, Operand)]
    struct File<'a>(&'a str, u8);

    #[derive(Instruction)]
    #[op(format = Bytes)]
    enum Op<'a> {
        Define(#[op(view)] View<'a, File<'a>>),
        Names(#[op(count = u8)] List<'a, &'a str>),
    }

    let decoded: Vec<Op<'static>> = Op::decode_all(b"\0a\0\x07\x01\x01b\0").flatten().collect();
    let name = String::from("c");
    let file = File(&name, 8);
    let mut ops: Vec<Op<'_>> = decoded;
    ops.push(Op::Define(View::new(&file)));
    assert_eq!(Op::encode_all(&ops).unwrap(), b"\0a\0\x07\x01\x01b\0\0c\0\x08");
}
