use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    #[op(bits = "0:8 value:64")]
    Const { value: u64 },
}

fn main() {}
