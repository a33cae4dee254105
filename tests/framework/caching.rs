//! A caching printer gives the text of a plain one, whatever it has printed before.

use arbitrary::Unstructured;
use opcodec::reflect::Draft;
use opcodec::text::{CachingPrinter, Printer};
use opcodec::{Bytes, Instruction, List, Operand, Rel, Value};

#[derive(Clone, Copy, Operand)]
#[op(prefix = "r")]
struct Reg(u8);

#[derive(Clone, Copy, Operand)]
#[op(text = "{offset}({base})")]
struct Reordered {
    base: Reg,
    offset: i8,
}

#[derive(Clone, Copy, Operand)]
enum Shift {
    Plain,
    Left(u8),
    #[op(text = "{0}by{1}")]
    Joined(u8, i8),
}

#[derive(Clone, Copy, Operand)]
#[op(mask = u64)]
struct Access {
    volatile: bool,
    aligned: Option<u8>,
    #[op(unknown)]
    others: u64,
}

#[derive(Instruction)]
#[op(format = opcodec::ToEnd<Bytes>)]
#[allow(clippy::large_enum_variant, reason = "one line must outgrow the cache")]
enum Op<'a> {
    Nop,
    Move { to: Reg, wide: bool, value: i64, a_name_that_fills_more_than_one_piece: u32 },
    Load(Reg, Reordered, Access),
    Store(Access, Shift, Option<u16>, Option<Reg>),
    Mask(#[op(hex)] u16),
    Name(u8, #[op(quoted)] List<'a, u8>),
    Call(List<'a, Shift>),
    Table([u64; 31], [u64; 31]),
    Longer([u8; 31], [u8; 31], [u8; 31]),
    Others(f32, Rel<i8>, &'a str),
}

#[test]
fn random_instructions_have_the_text_of_the_plain_printer() {
    let (mut random, mut draft) = (fastrand::Rng::with_seed(1), Draft::new());
    for printer in [false, true].map(|shown| Printer::default().field_names(shown)) {
        let mut caching = CachingPrinter::new(printer);
        for _ in 0..10_000 {
            // With few bits in each byte, shapes and numbers repeat.
            let mask = [0x01, 0x83, 0xff][random.usize(..3)];
            let bytes: Vec<_> = (0..600).map(|_| random.u8(..) & mask).collect();
            let bytes = [&[random.u8(..)], &bytes[..]].concat();
            let Ok(op) = draft.build::<Op, _>(&mut Unstructured::new(&bytes)) else { continue };
            let (mut expected, mut found) = (String::new(), Vec::new());
            printer.print(&op, &mut (), &mut expected);
            caching.print(&op, &mut found);
            assert_eq!(String::from_utf8_lossy(&found), expected, "{}", op.display());
        }
    }
}
