use opcodec::Operand;

#[derive(Operand)]
#[op(visitor = Modes)]
enum Mode {
    #[op(terminator)]
    Fast,
}

fn main() {}
