//! SPIR-V's verifier and graphs.

use opcodec_spirv::Module;
use opcodec_spirv::text::Assembler;

const SOURCE: &str = r#"
    OpEntryPoint GLCompute %10 "start"
    OpName %20 "helper"
    OpTypeForwardPointer %6 PhysicalStorageBuffer
    %1 = OpTypeVoid
    %2 = OpTypeFunction %1
    %3 = OpTypeInt 32 1
    %4 = OpConstant %3 7
    %5 = OpTypeStruct %6
    %6 = OpTypePointer PhysicalStorageBuffer %5
    %10 = OpFunction %1 None %2
    %11 = OpLabel
    %12 = OpFunctionCall %1 %20
    OpBranch %13
    %13 = OpLabel
    %14 = OpPhi %3 %4 %11 %15 %13
    %15 = OpIAdd %3 %14 %4
    OpSwitch %15 %16 -1 %13
    %16 = OpLabel
    OpReturn
    OpFunctionEnd
    %20 = OpFunction %1 None %2
    %21 = OpLabel
    OpUnreachable
    OpFunctionEnd
"#;

fn assembled(source: &str) -> Vec<u8> {
    Assembler::new().preserve_numeric_ids(true).assemble(source.as_bytes()).unwrap()
}

/// Each problem, without its position.
fn problems(module: &[u8]) -> Vec<String> {
    let found = Module::new(module).unwrap().verify().err().unwrap_or_default();
    found.iter().map(|it| it.to_string().split_once("): ").unwrap().1.to_owned()).collect()
}

fn after(from: &str, to: &str) -> Vec<String> {
    assert!(SOURCE.contains(from));
    problems(&assembled(&SOURCE.replacen(from, to, 1)))
}

#[test]
fn legal_forward_references_pass() {
    assert_eq!(problems(&assembled(SOURCE)), [""; 0]);
}

#[test]
fn each_fault_of_an_id() {
    assert_eq!(after("%14 %4", "%14 %9"), ["OpIAdd, operand `operand_2`: %9 is not defined"]);
    assert_eq!(after("%15 %13\n", "%15 %9\n"), ["OpPhi: %9 is not defined"]);
    assert_eq!(after("OpPhi %3", "OpPhi %4"), ["OpPhi, operand `result_type`: %4 is no type"]);
    assert_eq!(
        after("%1 = Op", "%7 = OpUndef %3\n%1 = Op"),
        ["OpUndef, operand `result_type`: %3 is declared only later"]
    );
    assert_eq!(
        after("%5 = Op", "!0x20013 !1\n%5 = Op"),
        ["OpTypeVoid, operand `result`: %1 is defined twice"]
    );
    assert_eq!(
        after("OpBranch %13", "OpBranch !0"),
        ["OpBranch, operand `target_label`: %0 is no id"]
    );
    assert_eq!(
        after("OpBranch %13", "OpBranch %4"),
        ["OpBranch, operand `target_label`: %4 is no label"]
    );
    assert_eq!(
        after("-1 %13", "-1 %21"),
        ["OpSwitch, operand `label`: %21 is in another function"]
    );

    let mut module = assembled(SOURCE);
    module[12] = 21;
    assert_eq!(problems(&module), ["OpLabel, operand `result`: %21 is not below the bound, 21"]);
    module[12..16].fill(0xff);
    assert_eq!(problems(&module), [""; 0]);
}

#[test]
fn an_unknown_opcode_can_define_only_its_first_two_operands() {
    assert_eq!(after("%4 = OpConstant %3 7", "!0x2fff0 %4"), [""; 0]);
    assert_eq!(after("%4 = OpConstant %3 7", "!0x3fff0 %3 %4"), [""; 0]);
    assert_eq!(after("%4 = OpConstant %3 7", "!0x4fff0 %3 %3 %4")[0], "OpPhi: %4 is not defined");
}

#[test]
fn blocks_and_functions_must_end() {
    assert_eq!(after("OpBranch %13", ""), ["OpLabel: the block %11 before it has no terminator"]);
    assert_eq!(after("OpFunctionEnd", ""), ["OpFunction: the function before it has no end"]);
    assert_eq!(
        after("%20 = Op", "OpFunctionEnd\n%20 = Op"),
        ["OpFunctionEnd: it is outside any function"]
    );
    let module = assembled(SOURCE);
    assert_eq!(problems(&module[..module.len() - 4]), ["the module ends inside a function"]);
}

#[test]
fn a_module_that_is_cut_between_any_two_instructions_is_not_whole() {
    let preamble = "OpCapability Shader OpMemoryModel Logical GLSL450";
    let bytes = assembled(&format!("{preamble} {SOURCE}"));
    let module = Module::new(&bytes).unwrap();
    assert_eq!(module.check(true).unwrap(), 26);
    let (mut code, mut messages) = (module.instructions(), Vec::new());
    for _ in 0..26 {
        let start = Module::new(&bytes[..4 * code.position() as usize]).unwrap();
        assert!(start.verify().is_err());
        let problems = start.check(false).unwrap_err();
        messages
            .extend(problems.iter().map(|problem| problem.message().replace("the module ", "")));
        code.next();
    }
    messages.dedup();
    let expected = [
        "ends before its OpMemoryModel",
        "ends before its entry points",
        "ends before it defines %10",
        "ends before the ids that it describes",
        "ends before it defines %10",
        "ends inside a function",
        "ends before it defines %20",
        "ends inside a function",
    ];
    assert_eq!(messages, expected);
}

#[test]
fn a_library_needs_no_entry_point_but_all_that_it_exports() {
    let is_whole = |rest: &str| {
        let text = format!("OpCapability Linkage OpMemoryModel Logical Simple {rest}");
        Module::new(&assembled(&text)).unwrap().check(false).is_ok()
    };
    let export = r#"OpDecorate %v LinkageAttributes "v" Export"#;
    assert!(is_whole("") && !is_whole(r#"OpName %v "v""#));
    assert!(!is_whole(&format!("{export} %void = OpTypeVoid")));
    assert!(is_whole(&format!("{export} %v = OpVariable %pointer Private")));
}

#[test]
fn each_function_has_a_graph() {
    let module = assembled(SOURCE);
    let graphs = Module::new(&module).unwrap().graphs(|_| true).unwrap();
    assert!(graphs.iter().map(|graph| &graph.name).eq(["start", "helper"]));
    let edges = graphs[0].blocks.iter().flat_map(|block| {
        block.edges.iter().map(|edge| format!("{} {}>{}", block.name, edge.label, edge.to))
    });
    assert_eq!(Vec::from_iter(edges), ["%11 >13", "%13 default>16", "%13 -1>13"]);
    assert_eq!(graphs[0].blocks[0].lines, ["%12 = OpFunctionCall %1 %20", "OpBranch %13"]);
    assert_eq!(Module::new(&module).unwrap().graphs(|name| name == "helper").unwrap(), graphs[1..]);
}

#[test]
fn the_set_agrees_with_its_own_lock() {
    let reference = opcodec::reference::Reference::of::<opcodec_spirv::Op>();
    let lock = reference.lock();
    assert!(lock.contains("\n  OpBranch = 249\n    target_label: target @Id\n"));
    assert!(reference.update_lock(&lock).unwrap() == lock);
}
