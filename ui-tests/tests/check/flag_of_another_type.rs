use opcodec::Operand;

#[derive(Operand)]
#[op(mask = u8)]
struct Flags {
    level: u8,
}

fn main() {}
