use opcodec::Operand;

#[derive(Operand)]
#[op(mask = u8)]
struct Flags {
    #[op(bit = 3)]
    a: bool,
    #[op(bit = 1)]
    b: bool,
}

fn main() {}
