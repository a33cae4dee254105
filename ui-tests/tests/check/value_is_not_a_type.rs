use opcodec::Instruction;

#[derive(Instruction)]
#[op(format = "bytes")]
enum Op {
    Nop,
}

fn main() {}
