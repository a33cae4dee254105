use opcodec::{Bytes, Instruction, Version};

#[derive(Instruction)]
#[op(format = Bytes, context = Version)]
enum Op {
    #[op(encoding(code = 1))]
    Nop,
    #[op(encoding = 2)]
    Halt,
    #[op(encoding(kode = 1, versions = 2))]
    Yield,
}

fn main() {}
