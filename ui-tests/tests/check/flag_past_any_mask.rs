use opcodec::Operand;

#[derive(Operand)]
#[op(mask = u64)]
struct Flags {
    #[op(bit = 64)]
    a: bool,
}

fn main() {}
