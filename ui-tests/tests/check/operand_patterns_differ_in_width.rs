use opcodec::Operand;

#[derive(Operand)]
enum Op {
    #[op(bits = "0 _0:3")]
    Short(u8),
    #[op(bits = "1 _0:7")]
    Long(u8),
}

fn main() {}
