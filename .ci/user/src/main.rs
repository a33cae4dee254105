//! Uses each library as a program outside the checkout does.

use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    Halt,
    Push(u16),
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let files: Vec<_> = std::env::args().skip(1).map(std::fs::read).collect::<Result<_, _>>()?;
    assert_eq!(Op::assemble("Push 5\nHalt")?, [1, 5, 0, 0]);
    assert!(opcodec_spirv::Module::new(&files[0])?.instructions().all(|op| op.is_ok()));
    assert!(opcodec_bitcode::text::disassemble(&files[1])?.contains("Triple"));
    assert!(opcodec_module::Module::read(&files[1])?.find("tally").is_some());
    assert!(opcodec_pdl::Program::from_bytes(&files[1]).is_err());
    Ok(())
}
