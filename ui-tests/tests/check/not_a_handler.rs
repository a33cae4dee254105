use opcodec::{Bytes, Instruction, Interpreter, Reader};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    Nop,
}

struct Vm;

fn main() {
    let _ = Interpreter::<Op>::new(Reader::new(&[]), ()).run(&mut Vm);
}
