use opcodec::Operand;

#[derive(Operand)]
#[op(mask = u8)]
struct Flags {
    #[op(unknown)]
    other: u8,
    #[op(unknown)]
    more: u8,
}

fn main() {}
