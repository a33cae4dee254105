use opcodec::Operand;

#[derive(Operand)]
enum Mode {
    Fast,
    #[op(code = 0)]
    Slow,
}

fn main() {}
