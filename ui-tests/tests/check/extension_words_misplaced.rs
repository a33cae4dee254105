use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    #[op(bits = ".., 0:8")]
    First,
    #[op(bits = "1:8, .., .., 0:8")]
    Twice,
    #[op(bits = "2:8 .. 0:8")]
    Inside,
}

fn main() {}
