use opcodec::Operand;

#[derive(Operand)]
#[op(with = u8)]
enum Op {
    #[op(pad = 1)]
    Nearest,
}

fn main() {}
