use opcodec::{Body, ErrorKind, File, Instruction};
use opcodec_examples::wasm::counters::add_counters;
use opcodec_examples::wasm::isa::Op;
use opcodec_examples::wasm::module::{Module, Section};
use opcodec_examples::wasm::operands::BlockType;

const TOUR: &str = include_str!("data/tour.txt");
/// What clang makes of `data/shapes.c`.
const OBJECT: &[u8] = include_bytes!("data/shapes.o.wasm");
const HEADER: &[u8] = b"\0asm\x01\0\0\0";

fn tour() -> Vec<u8> {
    Module::assemble(TOUR).unwrap()
}

/// The listing, once it and the decoded module have both given the bytes back.
fn listing(bytes: &[u8]) -> String {
    assert_eq!(Module::from_bytes(bytes).unwrap().to_bytes().unwrap(), bytes);
    let text = Module::disassemble(bytes).unwrap();
    assert_eq!(Module::assemble(&text).unwrap(), bytes, "{text}");
    text
}

fn refusal(bytes: &[u8]) -> String {
    Module::disassemble(bytes).unwrap_err().to_string()
}

#[test]
fn every_kind_of_section_comes_back() {
    let bytes = [&tour()[..], b"\x63\x82\x00hi"].concat();
    assert!(listing(&bytes).ends_with(".section Unknown(99, b\"hi\"~2)\n"));
    Module::from_bytes(&bytes).unwrap().verify().unwrap();
}

#[test]
fn a_section_keeps_the_width_of_its_count() {
    let count = [HEADER, b"\x03\x03\x81\x00\x07"].concat();
    assert!(listing(&count).ends_with(".section Function([7]~2)\n"));
    let both = [HEADER, b"\x03\x83\x80\x00\x81\x00\x07"].concat();
    assert!(listing(&both).ends_with(".section Function([7]~2~3)\n"));
}

#[test]
fn an_object_file_keeps_the_room_for_its_relocations() {
    let text = listing(OBJECT);
    for line in ["call 2~5", "call_indirect 0~5, 0~5", "i32.load p2align=2 offset=0~5"] {
        assert!(text.contains(line), "{line} is not in {text}");
    }
    assert!(!text.contains(".units"), "{text}");
}

#[test]
fn instructions_have_the_bytes_of_the_specification() {
    let cases: [(&str, &[u8]); 9] = [
        ("block void", &[0x02, 0x40]),
        ("loop result v128", &[0x03, 0x7b]),
        ("if type 64", &[0x04, 0xc0, 0x00]),
        ("br_table [1, 300], 0", &[0x0e, 2, 1, 0xac, 0x02, 0]),
        ("select", &[0x1b]),
        ("select.[f64]", &[0x1c, 1, 0x7c]),
        ("i32.const -1~3", &[0x41, 0xff, 0xff, 0x7f]),
        ("table.copy 1, 2", &[0xfc, 14, 1, 2]),
        ("i32x4.add", &[0xfd, 0xae, 0x01]),
    ];
    for (text, bytes) in cases {
        assert_eq!(Op::assemble(text).unwrap(), bytes);
        assert_eq!(Op::disassemble(bytes).unwrap().trim(), text);
    }
    let widest = Op::decode(&[0x02, 0xff, 0xff, 0xff, 0xff, 0x0f]);
    assert_eq!(widest, Ok(Op::Block(BlockType::Type(u32::MAX))));
    assert!(Op::decode(&[0x02, 0xff, 0x7f]).is_err(), "a value type cannot be padded");
}

#[test]
fn random_instructions_come_back() {
    assert_eq!(opcodec::testing::check::<Op>().missed, [""; 0]);
}

#[test]
fn a_body_is_decoded_only_when_it_is_read() {
    let bytes = tour();
    let mut module = Module::from_bytes(&bytes).unwrap();
    for section in &mut module.sections {
        if let Section::Code(all) = section {
            all.value.value[0].0.value.body = Body::new(&[0xfd, 0x9a, 0x01]);
        }
    }
    let bytes = module.to_bytes().unwrap();
    let module = Module::from_bytes(&bytes).unwrap();
    let decoded = module.functions().map(|it| it.body.instructions().all(|op| op.is_ok()));
    assert_eq!(Vec::from_iter(decoded), [false, true, true]);
    let offset = module.functions().next().unwrap().body.offset();
    assert_eq!(
        refusal(&bytes),
        format!("at byte {offset:#x}: in section[10].Code[0].body: unknown opcode 64922 (0xfd9a)")
    );
}

#[test]
fn each_function_gets_a_counter_after_the_globals_that_there_are() {
    let text = listing(&add_counters(&tour()).unwrap());
    let lines = Vec::from_iter(text.lines().map(str::trim)).join("\n");
    for (place, global) in [(0, 3), (1, 4), (2, 5)] {
        let count = format!("{{\nglobal.get {global}\ni64.const 1\ni64.add\nglobal.set {global}\n");
        assert!(lines.contains(&count), "{text}");
        assert!(lines.contains(&format!("\"calls.{place}\" Global({global})")), "{text}");
    }
}

#[test]
fn the_pass_adds_the_sections_that_it_needs_and_drops_dwarf() {
    let module = |before: &str, code: &str, after: &str| {
        let start = ".version 1\n.section Type([[] -> []])\n.section Function([0])";
        let text =
            format!("{start}\n{before}\n.section Code([locals [] {{ {code}\nend }}])\n{after}");
        Module::assemble(text).unwrap()
    };
    let counted = module(
        ".section Global([i64 var [(i64.const 0)]])\n.section Export([\"calls.0\" Global(0)])",
        "global.get 0\ni64.const 1\ni64.add\nglobal.set 0\nnop",
        "",
    );
    let plain = module("", "nop", ".section Custom(\".debug_line\" b\"\")");
    assert_eq!(add_counters(&plain).unwrap(), counted);
    assert_eq!(add_counters(HEADER).unwrap(), HEADER);
    assert_eq!(add_counters(&counted).unwrap_err().to_string(), "the module has counters already");
    assert!(add_counters(OBJECT).unwrap_err().to_string().ends_with("link it first"));
}

#[test]
fn what_is_no_module_of_this_version_is_named() {
    assert_eq!(
        refusal(b"\0asm\x0d\0\x01\0"),
        "at byte 0x4: in version: the file has version 65549, and the newest that is known is 1"
    );
    let huge = [HEADER, b"\x01\x05\xff\xff\xff\xff\x0f"].concat();
    let error = Module::from_bytes(&huge).err().unwrap();
    assert_eq!(error.kind(), ErrorKind::CountTooLarge { count: u32::MAX.into() });
}

#[test]
fn a_damaged_module_is_refused_or_comes_back() {
    let mut random = fastrand::Rng::with_seed(1);
    for bytes in [tour(), OBJECT.to_vec()] {
        let sections = Module::from_bytes(&bytes).unwrap().sections.len();
        let whole = (0..bytes.len()).filter(|&end| Module::from_bytes(&bytes[..end]).is_ok());
        assert_eq!(whole.count(), sections, "only a cut before a section leaves a module");
        let mut listed = 0;
        for _ in 0..200 {
            let mut damaged = bytes.clone();
            damaged[random.usize(..bytes.len())] = random.u8(..);
            if let Ok(counted) = add_counters(&damaged) {
                Module::from_bytes(&counted).unwrap().verify().unwrap();
            }
            if Module::disassemble(&damaged).is_ok() {
                listing(&damaged);
                listed += 1;
            }
        }
        assert!((20..180).contains(&listed), "{listed}");
    }
}
