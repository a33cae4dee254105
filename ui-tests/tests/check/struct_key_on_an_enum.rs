use opcodec::Operand;

#[derive(Operand)]
#[op(prefix = "r")]
enum Mode {
    Fast,
}

fn main() {}
