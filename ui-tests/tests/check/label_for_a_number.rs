use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    Jump(u8),
}

fn main() {
    let mut code = Op::builder();
    let top = code.label_here();
    code.jump(top);
}
