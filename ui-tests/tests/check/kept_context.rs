use opcodec::{Bytes, Instruction, List, View};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op<'a> {
    Call(#[op(count = u8, each = true)] List<'a, u8>),
    Wide(#[op(view, context = true)] View<'a, [u8; 64]>),
    Plain(#[op(view)] [u8; 64]),
    Counted(#[op(view, count = u8)] View<'a, Vec<u8>>),
    Bare(#[op(count = u8)] List<'a, u8, bool>),
}

fn main() {}
