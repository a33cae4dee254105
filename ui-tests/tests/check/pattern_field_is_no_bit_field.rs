use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    #[op(bits = "0:8, value:32")]
    Const { value: f32 },
}

fn main() {}
