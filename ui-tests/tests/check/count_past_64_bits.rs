use opcodec::{Instruction, Words64};

#[derive(Instruction)]
#[op(format = Words64)]
enum Op {
    #[op(code = 0xffff_ffff_ffff_ffff)]
    Last,
    Next,
}

fn main() {}
