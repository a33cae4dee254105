//! Types that hold themselves.

use opcodec::{Bytes, ErrorKind, Instruction, List, Operand, Owned};

use super::{mistakes, on_a_small_stack};

#[derive(Debug, Clone, PartialEq, Operand)]
enum Type<'a> {
    Unit,
    Pointer(Box<Type<'a>>),
    Tuple(#[op(count = u8)] Vec<Type<'a>>),
    Union(#[op(count = u8)] List<'a, Type<'a>>),
    Record(#[op(count = u8, recursive)] Vec<Member<'a>>),
    Bound(Box<Member<'a>>),
}

#[derive(Debug, Clone, PartialEq, Operand)]
struct Member<'a>(u8, Type<'a>);

#[derive(Debug, PartialEq, Instruction)]
#[op(format = Bytes)]
enum Op<'a> {
    Declare(Type<'a>),
    Not(#[op(nested)] Box<Op<'a>>),
}

const TOO_DEEP: ErrorKind = ErrorKind::TooDeep { limit: 128 };
/// The bytes of one level of each way to nest.
const LEVELS: [&[u8]; 5] = [&[1], &[2, 1], &[3, 1], &[4, 1, 7], &[5, 7]];

fn nested(level: &[u8], depth: usize) -> Vec<u8> {
    [&[0], &*level.repeat(depth), &[0]].concat()
}

#[test]
fn each_way_to_nest_has_its_bytes_and_its_text() {
    let text =
        "Not (Declare Tuple([Pointer(Unit), Union([Unit]), Record([(7, Bound((8, Unit)))])]))";
    let bytes = [1, 0, 2, 3, 1, 0, 3, 1, 0, 4, 1, 7, 5, 8, 0];
    assert_eq!(Op::assemble(text).unwrap(), bytes);
    assert_eq!(Op::disassemble(&bytes).unwrap().trim(), text);
}

#[test]
fn every_tool_takes_the_deepest_value() {
    on_a_small_stack(|| {
        for bytes in
            LEVELS
                .map(|level| nested(level, 128))
                .into_iter()
                .chain([[&[1; 128][..], &[0, 0]].concat()])
        {
            let op = Op::decode(&bytes).unwrap();
            assert_eq!(Op::encode_all([&op]).unwrap(), bytes);
            assert_eq!(Op::assemble(Op::disassemble(&bytes).unwrap()).unwrap(), bytes);
            let stored = postcard::to_allocvec(&Owned::new(&op)).unwrap();
            assert_eq!(postcard::from_bytes::<Owned<Op>>(&stored).unwrap().get(), op);
        }
    });
}

#[test]
fn deeper_input_is_refused() {
    on_a_small_stack(|| {
        for (level, depth) in
            LEVELS.into_iter().flat_map(|level| [(level, 129), (level, 1_000_000)])
        {
            assert_eq!(Op::decode(&nested(level, depth)).unwrap_err().kind(), TOO_DEEP);
        }
        assert_eq!(Op::decode(&[1; 1_000_000]).unwrap_err().kind(), TOO_DEEP);
        let text = format!("Declare {}", "Pointer(".repeat(100_000));
        assert_eq!(
            mistakes(Op::assemble(text)),
            ["1:1041: the nesting is deeper than the limit of 128"]
        );
        assert!(postcard::from_bytes::<Owned<Op>>(&[1; 100_000]).is_err());
    });
}

#[test]
fn a_deeper_value_is_not_written() {
    let deep = (0..129).fold(Type::Unit, |inner, _| Type::Pointer(Box::new(inner)));
    assert_eq!(Op::encode_all([Op::Declare(deep)]).unwrap_err().kind(), TOO_DEEP);
}

#[test]
fn forms_that_start_alike_cannot_hang_the_assembler() {
    #[derive(Operand)]
    enum Tree {
        Leaf,
        #[op(text = "<{0}>")]
        One(Box<Tree>),
        #[op(text = "<{0}, {1}>")]
        Two(Box<Tree>, Box<Tree>),
    }

    #[derive(Instruction)]
    #[op(format = Bytes)]
    struct Grow(Tree);

    let tree = |depth| format!("Grow {}Leaf{}", "<".repeat(depth), ">".repeat(depth));
    assert_eq!(Grow::assemble(tree(3)).unwrap(), [0, 1, 1, 1, 0]);
    assert!(mistakes(Grow::assemble(tree(100)))[0].ends_with("to tell them apart so deep"));
}

#[test]
fn random_values_come_back() {
    assert_eq!(opcodec::testing::check::<Op>().missed, [""; 0]);
}
