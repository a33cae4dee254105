use opcodec::{Bytes, Instruction, List};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op<'a> {
    Call(#[op(count = u8, each = 1.5f32)] List<'a, u8>),
}

fn main() {}
