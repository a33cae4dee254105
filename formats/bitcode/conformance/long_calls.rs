//! A call with hundreds of metadata parameters, as `llvm-as-22` writes it.

use opcodec_bitcode::Reader;
use opcodec_bitcode::records::{Argument, FunctionRecord, Record};
use opcodec_bitcode::text::{assemble, disassemble};
use opcodec_tests::corpus;

use crate::compiled;
use crate::edits::edited;

#[test]
fn each_argument_has_the_sort_of_its_parameter() {
    let parameters = ["metadata, metadata, i32"; 200].join(", ");
    let arguments = ["metadata !0, metadata i32 %a, i32 %a"; 200].join(", ");
    let text = format!(
        "declare i32 @llvm.long({parameters})
         define i32 @f(i32 %a) {{
           %b = call i32 @llvm.long({arguments})
           ret i32 %b
         }}
         !0 = !{{}}"
    );
    let source = compiled::folder().join("long.ll");
    std::fs::write(&source, text).unwrap();
    let file = corpus::read(&compiled::run("llvm-as-22", &source, "long.bc"));

    let mut reader = Reader::new(&file).unwrap().strict();
    let mut are_metadata = Vec::new();
    while let Some(item) = reader.next().unwrap() {
        if let Some(Record::Function(FunctionRecord::Call { arguments, .. })) = item.record {
            let fixed = arguments.get().fixed;
            are_metadata.extend(fixed.iter().map(|it| matches!(it, Argument::Metadata(_))));
        }
    }
    assert_eq!(are_metadata, [true, true, false].repeat(200));
    assert!(edited(&file, |_, _| Ok(false)).unwrap().finish().unwrap() == file);
    assert!(assemble(disassemble(&file).unwrap().as_bytes()).unwrap() == file);
    opcodec_module::Module::read(&file).unwrap();
}
