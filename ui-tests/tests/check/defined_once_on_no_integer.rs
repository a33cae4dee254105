use opcodec::Operand;

#[derive(Operand)]
#[op(defined_once)]
struct Name(String);

fn main() {}
