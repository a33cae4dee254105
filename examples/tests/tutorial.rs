//! The second tutorial shows the SSA example as it is.

use opcodec::File;
use opcodec_examples::ssa::ir;

const PAGE: &str = include_str!("../../docs/tutorial-ir.md");

fn blocks(language: &str) -> Vec<String> {
    let page = PAGE.replace('\r', "");
    let fenced = page.split("```").skip(1).step_by(2);
    fenced
        .filter_map(|block| Some(block.strip_prefix(language)?.strip_prefix('\n')?.into()))
        .collect()
}

#[test]
fn its_code_is_all_of_the_ir_and_a_part_of_the_passes() {
    let [ir, passes] = [include_str!("../ssa/ir.rs"), include_str!("../ssa/passes.rs")]
        .map(|it| it.replace('\r', ""));
    let blocks = blocks("rust,ignore");
    let (declarations, others) = blocks.split_at(4);
    assert_eq!(declarations.join("\n"), ir.split_once("\n\n").unwrap().1);
    for block in others.iter().filter(|block| !block.contains("fn main")) {
        assert!(passes.contains(block), "{block}");
    }
}

#[test]
fn its_program_assembles_verifies_and_migrates() {
    let bytes = ir::Module::assemble(&blocks("text")[0]).unwrap();
    let module = ir::Module::from_bytes(&bytes).unwrap();
    module.verify().unwrap();
    let newer = ir::Module { version: 2, ..module }.to_bytes().unwrap();
    assert!(
        ir::Module::disassemble(&newer).unwrap().contains("!loc 3:1\n    %1 = add %0 %0 traps")
    );
}
