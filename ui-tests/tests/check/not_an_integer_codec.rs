use opcodec::Operand;

#[derive(Operand)]
#[op(tag = f32)]
enum Mode {
    Fast,
}

fn main() {}
