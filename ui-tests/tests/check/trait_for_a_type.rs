use opcodec::Instruction;

#[derive(Instruction)]
#[op(format = opcodec::Bytes+)]
enum Op<'a> {
    Show(&'a dyn std::fmt::Display),
}

fn main() {}
