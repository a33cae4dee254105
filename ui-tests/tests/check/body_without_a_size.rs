use opcodec::{Body, Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op<'a> {
    Loop(Body<'a, Op<'a>>),
}

fn main() {}
