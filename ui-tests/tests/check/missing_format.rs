use opcodec::Instruction;

#[derive(Instruction)]
enum Op {
    Nop,
}

fn main() {}
