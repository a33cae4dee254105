//! What needs no heap. This is a program of its own because it replaces the allocator.

use std::hint::black_box;
use std::io::Write;

use opcodec::{Bytes, Instruction, LengthAndOpcode, List, Operand, Str, Uleb};

#[derive(Clone, Operand)]
struct Entry<'a>(Str<'a>, #[op(with = Uleb)] u32);

#[derive(Instruction)]
#[op(format = LengthAndOpcode<Bytes, 4>)]
enum Op<'a> {
    Name(&'a str, Option<u8>),
    Table(#[op(count = u8)] List<'a, Entry<'a>>),
    #[op(unknown)]
    Other(u8, &'a [u8]),
}

const PROGRAM: &[u8] = b"\x40a\0\x07\x61\x01b\0\x80\x01\x29\xff";

fn allocations(run: impl FnOnce()) -> u64 {
    allocation_counter::measure(run).count_total
}

#[test]
fn the_counter_sees_an_allocation() {
    assert_eq!(allocations(|| drop(black_box(Box::new(1)))), 1);
}

#[test]
fn decoding_printing_and_encoding_into_a_slice_allocate_nothing() {
    let (mut text, mut copy) = (Vec::with_capacity(256), Vec::<u8>::with_capacity(256));
    let count = allocations(|| {
        for op in Op::decode_all(PROGRAM).map(Result::unwrap) {
            writeln!(text, "{op}").unwrap();
            copy.extend(op.encode_into(&mut [0; 16], &()).unwrap());
        }
    });
    assert_eq!(count, 0);
    assert_eq!(text, b"Name \"a\", 7\nTable [(\"b\", 128)]\nOther 9, b\"\\xff\"\n");
    assert_eq!(copy, PROGRAM);
}

#[test]
fn dispatch_and_errors_allocate_nothing() {
    struct Count(u32);

    impl OpVisitor<'_> for Count {
        type Output = ();

        fn otherwise(&mut self, _: Option<OpCode>) {
            self.0 += 1;
        }
    }

    let (mut visited, mut errors) = (Count(0), 0);
    let count = allocations(|| {
        let mut decoder = Op::decode_all(PROGRAM).strict();
        while let Some(outcome) = decoder.dispatch(&mut visited) {
            errors += u32::from(outcome.is_err());
        }
    });
    assert_eq!((count, visited.0, errors), (0, 2, 1));
}
