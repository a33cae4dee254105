use opcodec::Operand;

#[derive(Operand)]
#[op(with = u64)]
struct Id(#[op(with = u16)] u32);

fn main() {}
