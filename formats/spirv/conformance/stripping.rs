//! Stripped modules against `spirv-val`.

use std::process::Command;

use opcodec_spirv::Module;
use opcodec_tests::corpus;

use crate::modules::all_modules;
use crate::oracle::{assemble, list};

fn is_valid(bytes: &[u8]) -> bool {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    Command::new("spirv-val").arg(file.path()).output().expect("spirv-val").status.success()
}

fn strip(bytes: &[u8]) -> Vec<u8> {
    Module::new(bytes).unwrap().strip_debug_info().unwrap()
}

fn lines(bytes: &[u8]) -> Vec<String> {
    Module::new(bytes).unwrap().instructions().map(|op| op.unwrap().to_string()).collect()
}

/// Whether a line of a listing can only be debug information.
fn is_debug(line: &str) -> bool {
    let words: Vec<_> = line.split(' ').take(6).collect();
    match words[..] {
        [_, "=", "OpExtInst" | "OpExtInstWithForwardRefsKHR", _, _, name] => {
            name.starts_with("Debug") && !matches!(name, "DebugPrintf" | "DebugBreak")
        }
        [_, "=", "OpExtInstImport", name] => name.contains("DebugInfo"),
        ["OpName" | "OpMemberName" | "OpLine" | "OpNoLine" | "OpModuleProcessed", ..] => true,
        _ => line.starts_with("OpSource"),
    }
}

#[test]
fn each_module_loses_only_debug_information_and_stays_valid() {
    let (mut valid, mut shrunk) = (0, 0);
    for path in all_modules() {
        let bytes = corpus::read(&path);
        let stripped = strip(&bytes);
        let (mut before, mut after) = (lines(&bytes), lines(&stripped));
        assert_eq!(after.iter().find(|line| is_debug(line)), None, "{path:?}");
        let may_go = |line: &str| line.contains(" = OpString ") || line.starts_with("OpExtension ");
        before.retain(|line| !is_debug(line) && !may_go(line));
        after.retain(|line| !may_go(line));
        assert!(before == after, "{path:?}");
        if is_valid(&bytes) {
            assert!(is_valid(&stripped) && strip(&stripped) == stripped, "{path:?}");
            valid += 1;
        }
        shrunk += usize::from(stripped.len() < bytes.len());
    }
    assert_eq!((valid, shrunk), (1038, 789));
}

/// A line goes if it starts with `-`. One with a `?` goes unless the module also has those with `+`.
const SHADER: &str = r#"
     OpCapability Shader
   ? OpExtension "SPV_KHR_non_semantic_info"
   - OpExtension "SPV_KHR_relaxed_extended_instruction"
     OpExtension "SPV_KHR_storage_buffer_storage_class"
     %1 = OpExtInstImport "GLSL.std.450"
   - %2 = OpExtInstImport "NonSemantic.Shader.DebugInfo.100"
   + %3 = OpExtInstImport "NonSemantic.DebugPrintf"
   + %4 = OpExtInstImport "NonSemantic.Invented"
     OpMemoryModel Logical GLSL450
     OpEntryPoint GLCompute %30 "main"
     OpExecutionMode %30 LocalSize 1 1 1
   - %10 = OpString "a.comp"
   ? %11 = OpString "printed"
   ? %12 = OpString "reflected"
   - OpSource GLSL 450 %10 "void"
   - OpSourceContinued " main"
   - OpName %30 "main"
   - OpModuleProcessed "once"
     %20 = OpTypeVoid
     %21 = OpTypeFunction %20
     %22 = OpTypeInt 32 0
     %23 = OpConstant %22 0
   - %24 = OpExtInst %20 %2 DebugSource %10
   - %25 = OpExtInstWithForwardRefsKHR %20 %2 DebugTypeFunction %23 %26
   - %26 = OpExtInst %20 %2 DebugTypeBasic %11 %23 %23 %23
   + %27 = OpExtInst %20 %4 10 %12
     %30 = OpFunction %20 None %21
     %31 = OpLabel
   - OpLine %10 1 1
   + %32 = OpExtInst %20 %3 DebugPrintf %11
   - OpNoLine
     OpReturn
     OpFunctionEnd
"#;

/// The module of the lines that have no mark, or one of `marks`.
fn shader(marks: &str, change: impl Fn(String) -> String) -> Vec<u8> {
    let lines = SHADER.lines().filter_map(|line| {
        let (mark, rest) = line.get(3..)?.split_at(1);
        (mark == " " || marks.contains(mark)).then_some(rest)
    });
    let text = change(Vec::from_iter(lines).join("\n"));
    assemble(&["--preserve-numeric-ids"], text.as_bytes()).unwrap()
}

#[test]
fn a_string_or_extension_stays_only_while_something_else_needs_it() {
    for (before, after) in [("-?", ""), ("-?+", "?+")] {
        let [before, after] = [before, after].map(|marks| shader(marks, |text| text));
        let stripped = strip(&before);
        assert_eq!(lines(&stripped), lines(&after));
        assert!(is_valid(&before) && is_valid(&stripped));
    }
}

#[test]
fn a_debug_instruction_that_another_set_uses_stays_with_what_it_needs() {
    let stripped = strip(&shader("-?+", |text| text.replace("%4 10 %12", "%4 10 %24")));
    let text = String::from_utf8(list(&[], &stripped)).unwrap();
    assert!(text.contains("DebugSource") && text.contains("a.comp"), "{text}");
    assert!(!text.contains("DebugType") && !text.contains("reflected"), "{text}");
    assert!(is_valid(&stripped));
}

#[test]
fn the_byte_order_and_an_unknown_instruction_are_kept() {
    let swapped =
        |bytes: &[u8]| Vec::from_iter(bytes.chunks(4).flat_map(|it| it.iter().rev().copied()));
    let unknown = [0x0002_fffe_u32, 12].map(u32::to_le_bytes).concat();
    let bytes = [shader("-?", |text| text), unknown.clone()].concat();
    let stripped = strip(&bytes);
    assert!(stripped.ends_with(&unknown));
    assert!(lines(&stripped).contains(&r#"%12 = OpString "reflected""#.to_owned()));
    assert_eq!(strip(&swapped(&bytes)), swapped(&stripped));
}
