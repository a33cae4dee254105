use opcodec::Operand;

#[derive(Operand)]
#[op(mask = u32)]
struct Flags {
    a: bool,
    #[op(unknown)]
    other: u8,
}

fn main() {}
