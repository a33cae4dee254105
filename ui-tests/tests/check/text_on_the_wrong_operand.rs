use opcodec::Operand;

#[derive(Operand)]
#[op(mask = u8, text = "{0}")]
struct Flags(bool);

#[derive(Operand)]
#[op(prefix = "r", text = "{0}")]
struct Reg(u8);

#[derive(Operand)]
#[op(text = "")]
struct Nothing;

fn main() {}
