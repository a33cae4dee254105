use opcodec::Operand;

#[derive(Operand)]
#[op(tag = u8)]
enum Op {
    #[op(bits = "0:8")]
    Nearest,
}

fn main() {}
