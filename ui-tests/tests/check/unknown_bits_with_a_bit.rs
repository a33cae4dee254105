use opcodec::Operand;

#[derive(Operand)]
#[op(mask = u8)]
struct Flags {
    #[op(unknown, bit = 2)]
    other: u8,
}

fn main() {}
