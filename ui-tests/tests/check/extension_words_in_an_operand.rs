use opcodec::Operand;

#[derive(Operand)]
enum Op {
    #[op(bits = "0 _0:3, .., 0:8")]
    Far(u8),
}

fn main() {}
