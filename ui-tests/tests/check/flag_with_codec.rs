use opcodec::Operand;

#[derive(Operand)]
#[op(mask = u8)]
struct Flags {
    #[op(with = u64)]
    a: bool,
}

fn main() {}
