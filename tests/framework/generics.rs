//! Lifetimes, parameters, and values that outlive their input.

use opcodec::{Bytes, Fixed, Instruction, List, Operand, Owned, Reborrow, Str, ToEnd, Uleb};

#[derive(Debug, Clone, Copy, PartialEq, Operand)]
struct Entry<'a>(Str<'a>, #[op(count = u8)] List<'a, i8>);

#[derive(Debug, Clone, Copy, PartialEq, Instruction)]
#[op(format = Bytes)]
struct Table<'a>(#[op(count = u8)] List<'a, Entry<'a>>);

#[test]
fn elements_can_borrow_and_hold_lists() {
    let entries = [Entry("a".into(), List::new(&[-1, 2])), Entry("".into(), List::default())];
    let bytes = [0, 2, b'a', 0, 2, 0xff, 2, 0, 0];
    assert_bytes!(Table(List::new(&entries)) => bytes);
    let first = Table::decode(&bytes).unwrap().0.iter().next().unwrap();
    assert!(std::ptr::eq(first.0.as_bytes(), &bytes[2..3]));
}

#[test]
fn a_list_shortens_its_lifetime_as_a_slice_does() {
    fn either<'short>(long: List<'static, u8>, short: &'short [u8]) -> [List<'short, u8>; 2] {
        [long, short.into()]
    }

    let local = vec![1];
    let [long, short] = either(List::new(&[1]), &local);
    assert_eq!(long, short);
}

#[test]
fn type_and_const_parameters() {
    #[derive(Debug, Clone, PartialEq, Operand)]
    struct Pair<A, B = u8>(A, #[op(with = Uleb)] B);

    #[derive(Debug, PartialEq, Instruction)]
    #[op(format = Bytes)]
    enum Op<'a, T, const LANES: usize, const WIDTH: u32 = 16>
    where
        T: Clone + for<'x> Reborrow<At<'x> = T>,
    {
        Splat([T; LANES]),
        Many(#[op(count = Fixed<WIDTH>)] List<'a, T>),
    }

    assert_bytes! {
        Op::<_, 2>::Splat([1u8, 2]) => [0, 1, 2],
        Op::<_, 0>::Many(List::new(&[Pair(true, 128u8)])) => [1, 1, 0, 1, 0x80, 1],
    }
}

#[test]
fn type_parameters_can_be_optional_nested_or_given_a_length() {
    #[derive(Debug, PartialEq, Instruction)]
    #[op(format = Bytes, code = 9)]
    struct Inner;

    #[derive(Debug, PartialEq, Instruction)]
    #[op(format = ToEnd<Bytes>)]
    enum Op<T, I> {
        Optional(Option<T>),
        Conditional(bool, #[op(when = _0)] Option<T>),
        Given(u8, #[op(len = _0)] Vec<T>),
        Nested(#[op(nested)] I),
    }

    type Narrow = Op<u8, Inner>;
    assert_bytes! {
        Narrow::Optional(Some(7)) => [0, 7],
        Narrow::Conditional(true, Some(7)) => [1, 1, 7],
        Narrow::Given(1, vec![7]) => [2, 1, 7],
        Narrow::Nested(Inner) => [3, 9],
    }
}

#[test]
fn a_type_parameter_can_be_folded() {
    #[derive(Debug, PartialEq, Operand)]
    struct Small<T>(T);

    #[derive(Debug, PartialEq, Instruction)]
    #[op(format = Bytes)]
    struct Get<T: opcodec::Integer>(#[op(fold = 0..2, escape)] T);

    assert_bytes!(Get(Small(1u16)) => [1], Get(2u16) => [2, 2, 0]);
}

#[test]
fn several_lifetimes_borrow_from_one_input() {
    #[derive(Debug, PartialEq, Instruction)]
    #[op(format = Bytes)]
    struct Import<'m, 'n: 'm>(&'m str, &'n str);

    assert_bytes!(Import("a", "b") => *b"\0a\0b\0");
    assert_eq!(Owned::new(&Import("a", "b")).get(), Import("a", "b"));
}

#[test]
fn an_owned_instruction_outlives_its_input() {
    let bytes = [0, 1, b'a', 0, 1, 0xff];
    let input = bytes.to_vec();
    let kept = Owned::new(&Table::decode(&input).unwrap());
    drop(input);
    assert_eq!(Table::encode_all([kept.get()]).unwrap(), bytes);
    assert_eq!(format!("{kept:?}"), r#"Owned(Table [("a", [-1])])"#);
    assert_eq!(kept, Owned::new(&Table(List::new(&[Entry("a".into(), List::new(&[-1]))]))));
    assert_ne!(kept, Owned::new(&Table(List::default())));
}

#[test]
fn an_owned_instruction_need_not_be_encodable() {
    #[derive(Debug, PartialEq, Instruction)]
    #[op(format = ToEnd<Bytes>)]
    struct Gap(#[op(with = Fixed<2>)] i64, Option<f32>, Option<String>);

    let gap = Gap(i64::MIN, None, Some("\0".into()));
    assert_eq!(Owned::new(&gap).get(), gap);
}
