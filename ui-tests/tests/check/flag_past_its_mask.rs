use opcodec::Operand;

#[derive(Operand)]
#[op(mask = u8)]
struct Flags {
    #[op(bit = 8)]
    a: bool,
}

fn main() {}
