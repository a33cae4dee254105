//! SPIR-V's text, where `spirv-dis` and `spirv-as` are wrong or have no say.

use opcodec_spirv::text::{Assembler, Disassembler};
use opcodec_spirv::{Module, Version};

const SHADER: &[u8] = include_bytes!("../../../../examples/data/ripple.spv");
const BARE: Disassembler = Disassembler::new().header(false).indent(false);
const PRESERVING: Assembler = Assembler::new().preserve_numeric_ids(true);

fn assemble(text: impl AsRef<[u8]>) -> Vec<u8> {
    Assembler::new().assemble(text).unwrap()
}

fn list(disassembler: Disassembler, bytes: &[u8]) -> String {
    String::from_utf8(disassembler.list(&Module::new(bytes).unwrap()).unwrap()).unwrap()
}

/// The words of the only constant.
fn constant(declaration: &str, value: &str) -> Vec<u32> {
    let start = assemble(format!("%t = {declaration}")).len() + 12;
    let bytes = assemble(format!("%t = {declaration} %c = OpConstant %t {value}"));
    bytes[start..].as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

fn mistakes(text: impl AsRef<[u8]>) -> Vec<String> {
    let mistakes = Assembler::new().assemble(text).unwrap_err();
    mistakes.iter().map(|it| format!("{}:{}: {}", it.line, it.column, it.message)).collect()
}

#[test]
fn a_text_reads_the_same_however_it_was_saved() {
    let clean = "; SPIR-V\n; Version: 1.2\n OpCapability Shader ; a comment\n\
                 OpName %f \"a float\"\n%f = OpTypeFloat 32\n%c = OpConstant %f 1.5\n";
    let expected = assemble(clean);
    assert_eq!(Module::new(&expected).unwrap().header().version, Version::new(1, 2));
    let with_tabs = clean.lines().map(|line| match line.contains('"') {
        true => format!("\t{line}\t\n\n"),
        false => line.replace(' ', "\t") + "\n",
    });
    for text in [
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        format!("\u{feff}{clean}"),
        format!("\u{feff}\r\n{}", clean.trim_end()),
        with_tabs.collect(),
    ] {
        assert!(Assembler::is_listing(text.as_bytes()));
        assert_eq!(assemble(&text), expected, "{text}");
    }
    let wide: Vec<u8> = "\u{feff}OpNop".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(mistakes(wide), ["1:1: the text is UTF-16; save it as UTF-8"]);
}

#[test]
fn a_string_keeps_every_byte() {
    let text = b"%1 = OpString \"a\r\n\\\"; \\\\\xff\x1b\"\n";
    let bytes = assemble(text);
    assert_eq!(&bytes[28..], b"a\r\n\"; \\\xff\x1b\0\0\0");
    assert_eq!(BARE.list(&Module::new(&bytes).unwrap()).unwrap(), text);
    let shown = list(BARE.escapes_controls(true), &bytes);
    assert_eq!(shown, "%1 = OpString \"a␍\n\\\"; \\\\\u{fffd}␛\"\n");
}

#[test]
fn colour_changes_nothing_else() {
    let full = Disassembler::new().comments(true).offsets(true).nested_indent(true);
    let coloured = list(full.color(true), SHADER);
    assert!(
        coloured.contains("\x1b[34m       %main\x1b[0m = OpFunction \x1b[33m%void\x1b[0m None")
    );
    let (header, rest) = coloured.split_once('\x1b').unwrap();
    let parts = rest.split('\x1b').map(|part| part.split_once('m').unwrap().1);
    assert_eq!(header.to_owned() + &parts.collect::<String>(), list(full, SHADER));
}

#[test]
fn what_spirv_dis_loses_is_listed_and_assembles_again() {
    for text in [
        "OpDecorate %1 FPMaxErrorDecorationINTEL 2.5\n",
        "OpDecorate %1 InitModeALTERA InitOnDeviceResetALTERA\n",
        "%1 = OpTypeInt 96 0\n%2 = OpConstant %1 !0x00000001 !0x00000002 !0x00000003\n",
        "%1 = OpTypeFloat 8\n%2 = OpConstant %1 !0x00000038\n",
        "%1 = OpTypeFloat 16\n%2 = OpConstant %1 !0x00013c00\n",
        "%1 = OpTypeInt 16 1\n%2 = OpConstant %1 !0x0000fffe\nOpSwitch %2 %3 !0x00008000 %4 -2 %5\n",
        "%2 = OpCooperativeMatrixReduceNV %1 %3 !0 %4\n",
        "%2 = OpCooperativeMatrixLoadTensorNV %1 %3 %4 %5 Aligned|Nontemporal 16 None\n",
        "OpEntryPoint Vertex %2 \"main\"\nOpUnknown(11, 4) %1 779576654 6583411\n",
    ] {
        assert_eq!(list(BARE.raw_ids(true), &PRESERVING.assemble(text).unwrap()), text);
    }
}

#[test]
fn a_big_endian_module_keeps_its_imports() {
    let swapped: Vec<u8> = SHADER.chunks(4).flat_map(|word| word.iter().rev().copied()).collect();
    let listing = list(Disassembler::new(), &swapped);
    assert!(listing.contains("OpExtInstImport \"GLSL.std.450\""));
    assert_eq!(listing, list(Disassembler::new(), SHADER));
}

#[test]
fn what_spirv_as_refuses_or_spoils_is_assembled() {
    assert_eq!(constant("OpTypeInt 96 1", "-2"), [!1, !0, !0]);
    assert_eq!(constant("OpTypeInt 128 0", "0x40000000030000000000000001"), [1, 0, 3, 0x40]);
    assert_eq!(constant("OpTypeFloat 8 Float8E4M3EXT", "1.7e-41"), [0]);
    assert_eq!(constant("OpTypeFloat 8 Float8E4M3EXT", "320"), [0x7a]);
    let call = |name| {
        assemble(format!(
            "%s = OpExtInstImport \"NonSemantic.DebugPrintf\" %r = OpExtInst %t %s {name} %f"
        ))
    };
    assert_eq!(call("DebugPrintf"), call("1"));
}

#[test]
fn mistakes_come_together_each_with_its_place() {
    let text = "OpCapabilty Shader\n\
                OpStore %a %b Aligned|Volatil 4\n\
                OpMemoryModel Logical\n\
                %t = OpTypeInt 8 1\n\
                %c = OpConstant %t 128\n\
                OpReturn %c\n\
                OpReturn\n\
                %l=OpLabel\n\
                %e = OpTypeFloat 8 Float8E4M3EXT %f = OpConstant %e 0x1p9\n\
                %s = OpExtInstImport \"GLSL.std.45\"\n\
                OpName %c \"open";
    let expected = [
        "1:1: unknown instruction `OpCapabilty`; did you mean `OpCapability`?",
        "2:23: unknown MemoryAccess `Volatil`; did you mean `Volatile`?",
        "3:22: OpMemoryModel needs more for its operand `memory_model`",
        "5:20: 128 is out of range for this 8-bit signed integer",
        "6:10: OpReturn has no more operands",
        "8:1: expected `=` after a result, with a space on each side",
        "9:53: 0x1p9 is out of range for this 8-bit float",
        "10:22: unknown set `GLSL.std.45`; did you mean `GLSL.std.450`?",
        "11:11: the string has no closing quote",
    ];
    assert_eq!(mistakes(text), expected);
    assert_eq!(mistakes(" \n"), ["1:1: the text is empty"]);
    assert_eq!(mistakes("OpNope\n".repeat(100)).len(), 20);
}

#[test]
fn a_name_with_the_prefix_of_an_opcode_is_told_to_lose_it() {
    let text = r#"%s = OpExtInstImport "GLSL.std.450"
        %a = OpSpecConstantOp %t OpISub %x %y
        %b = OpSpecConstantOp %t OpISubb %x %y
        %c = OpExtInst %t %s OpSqrt %x
        OpCapability OpShader
        OpDecorate %a
        OpNop"#;
    let expected = [
        "2:34: write `ISub` here, without `Op`",
        "3:34: unknown instruction `ISubb`; did you mean `ISub`?",
        "4:30: write `Sqrt` here, without `Op`",
        "5:22: write `Shader` here, without `Op`",
        "6:22: OpDecorate needs more for its operand `decoration`",
    ];
    assert_eq!(mistakes(text), expected);
}

#[test]
fn a_string_stays_inside_the_comment_that_quotes_it() {
    let bytes = assemble("OpDecorate %v UserSemantic \"a\nOpNop ;\" %v = OpUndef %t");
    assert_eq!(assemble(list(BARE.comments(true), &bytes)), bytes);
}

#[test]
fn reordering_follows_control_flow_and_loses_no_line_before_an_error() {
    let blocks = [
        "%1 = OpLabel\nOpBranch %4\n",
        "%2 = OpLabel\nOpUnreachable\n",
        "%3 = OpLabel\nOpReturn\n",
        "%4 = OpLabel\nOpBranch %3\n",
    ];
    let mut bytes = PRESERVING.assemble(blocks.concat()).unwrap();
    bytes.extend([0; 4]);
    let mut listing = Vec::new();
    assert!(BARE.reorder_blocks(true).write(&Module::new(&bytes).unwrap(), &mut listing).is_err());
    assert_eq!(listing, [0, 3, 2, 1].map(|index| blocks[index]).concat().as_bytes());
}

#[test]
fn an_instruction_and_an_id_have_their_limits() {
    let source = |length| format!("OpSourceContinued \"{}\"", "a".repeat(length));
    assert_eq!(assemble(source(262_135)).len(), 20 + 4 * 65_535);
    let too_long = "1:1: the instruction takes 65536 words, and the limit is 65535";
    assert_eq!(mistakes(source(262_136)), [too_long]);
    let highest = PRESERVING.assemble("%4294967294 = OpLabel %a = OpLabel").unwrap();
    assert_eq!(Module::new(&highest).unwrap().header().bound, u32::MAX);
    assert!(PRESERVING.assemble("%4294967295 = OpLabel").is_err());
}

#[test]
fn names_that_would_swamp_the_listing_give_way_to_numbers() {
    let doubling: String =
        (1..100).map(|n| format!("%{} = OpTypeArray %{n} %{n}\n", n + 1)).collect();
    let name = format!("OpName %1 \"{}\"\n", "a".repeat(100_000));
    let uses = |count| format!("{name}%2 = OpTypeStruct{}", " %1".repeat(count));
    for text in [doubling, uses(1000)] {
        let bytes = assemble(text);
        assert!(list(BARE, &bytes) == list(BARE.raw_ids(true), &bytes));
    }
    assert!(list(BARE, &assemble(uses(10))).starts_with("OpName %aaaa"));
}

#[test]
fn nesting_stops_at_the_specifications_depth() {
    let block = |n: u32| format!("%{n} = OpLabel OpBranchConditional %c %{0} %{0}\n", n + 1);
    let bytes = assemble((1..1100).map(block).collect::<String>());
    let listing = list(BARE.nested_indent(true), &bytes);
    let deepest = listing.lines().map(|line| line.len() - line.trim_start().len()).max();
    assert_eq!(deepest, Some(4 * 1023 + 2));
}

#[test]
fn damaged_texts_and_modules_give_an_error_or_come_back() {
    let text = list(Disassembler::new(), SHADER).into_bytes();
    let full = Disassembler::new().comments(true).offsets(true).nested_indent(true);
    let (mut random, mut listed) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..300 {
        let (mut text, mut bytes) = (text.clone(), SHADER.to_vec());
        let (in_text, in_bytes) = (random.usize(..text.len()), random.usize(20..bytes.len()));
        text[in_text] = *random.choice(b"%!\"\\=;|(, \n0-\0\xff").unwrap();
        bytes[in_bytes] ^= 1 << random.u8(..8);
        for bytes in Assembler::new().assemble(&text).into_iter().chain([bytes]) {
            let module = Module::new(&bytes).unwrap();
            assert_eq!(full.list(&module).is_ok(), module.instructions().all(|op| op.is_ok()));
            let length = |style: Disassembler| style.list(&module).map(|text| text.len());
            assert_eq!(length(BARE.reorder_blocks(true)), length(BARE));
            let Ok(listing) = full.raw_ids(true).list(&module) else { continue };
            // Only what is declared twice is refused.
            match PRESERVING.assemble(&listing) {
                Ok(again) => {
                    let again = Module::new(&again).unwrap();
                    assert!(again.instructions().eq(module.instructions()));
                    listed += 1;
                }
                Err(mistakes) => assert!(mistakes.to_string().contains("twice"), "{mistakes}"),
            }
        }
    }
    assert!(listed > 150, "{listed}");
}

#[test]
fn a_float_with_an_encoding_of_another_width_is_listed_but_not_assembled() {
    let listing = list(BARE.raw_ids(true), &assemble("OpUnknown(22, 4) %1 17 0"));
    assert_eq!(listing, "%1 = OpTypeFloat 17 BFloat16KHR\n");
    assert_eq!(mistakes(listing), ["1:21: BFloat16KHR is no encoding of 17 bits"]);
}
