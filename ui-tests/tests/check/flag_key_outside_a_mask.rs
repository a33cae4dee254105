use opcodec::Operand;

#[derive(Operand)]
struct Flags {
    #[op(bit = 1)]
    a: bool,
}

fn main() {}
