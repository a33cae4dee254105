use opcodec::{Bytes, Instruction, Operand};

#[derive(Operand)]
#[op(prefx = "r")]
struct Reg(u8);

#[derive(Instruction)]
#[op(format = Bytes, reserved = 9)]
enum Op {
    #[op(code = 1)]
    Load(Reg),
    #[op(code = 1)]
    Store(#[op(escape)] Reg),
    #[op(code = 9, name = "Load")]
    Wait(#[op(when = true)] u8),
}

struct Count;

impl OpVisitor for Count {
    type Output = ();
    fn otherwise(&mut self, _: OpCode) {}
}

fn main() {
    let bytes = Op::encode_all([Op::Load(Reg(1))]).unwrap();
    println!("{} {}", Op::decode(&bytes).unwrap(), OpCode::Wait.number());
    Op::decode_all(&bytes).dispatch(&mut Count);
}
