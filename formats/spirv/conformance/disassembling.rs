//! Listings, byte for byte as `spirv-dis` prints them.

use opcodec_spirv::kinds::BuiltIn;
use opcodec_spirv::opcodec::Value;
use opcodec_spirv::opcodec::schema::Kind;
use opcodec_tests::corpus;

use crate::modules::all_modules;
use crate::oracle::{PRESERVE, assemble, assert_same_listing, list, theirs};

const FLAGS: [&str; 8] = [
    "--raw-id",
    "--no-header",
    "--no-indent",
    "--offsets",
    "--comment",
    "--nested-indent",
    "--reorder-blocks",
    "--color",
];

/// The flags whose bits are set in `choice`.
fn some_flags(choice: usize) -> Vec<&'static str> {
    (0..FLAGS.len()).filter(|bit| choice >> bit & 1 != 0).map(|bit| FLAGS[bit]).collect()
}

/// Says whether `spirv-dis` could judge. Its nesting and reordering crash on a function with no body, and on
/// big-endian branches.
fn assert_same_unless_it_crashes(name: &str, flags: &[&str], bytes: &[u8]) -> bool {
    let follows_flow = flags.contains(&"--nested-indent") || flags.contains(&"--reorder-blocks");
    let crashes = follows_flow && theirs("spirv-dis", flags, bytes).is_err();
    if crashes {
        let again = |flags| assemble(&[], &list(flags, bytes)).unwrap()[20..].to_vec();
        assert_eq!(again(&["--nested-indent"]), again(&[]), "{name}");
        let sorted = |flags| {
            let mut lines =
                Vec::from_iter(list(flags, bytes).split(|it| *it == b'\n').map(Vec::from));
            lines.sort();
            lines
        };
        assert_eq!(sorted(&["--reorder-blocks"]), sorted(&[]), "{name}");
    } else {
        assert_same_listing(name, flags, bytes);
    }
    !crashes
}

#[test]
fn every_module_by_default_with_raw_ids_and_with_other_flags() {
    let mut unjudged = 0;
    for (index, path) in all_modules().iter().enumerate() {
        let (name, bytes) = (path.display().to_string(), corpus::read(path));
        for flags in [&[][..], &FLAGS[..1], &FLAGS[3..7], &some_flags(index)] {
            unjudged += usize::from(!assert_same_unless_it_crashes(&name, flags, &bytes));
        }
    }
    assert_eq!(unjudged, 9);
}

#[test]
fn every_assembled_text() {
    let mut unjudged = 0;
    for (index, (name, target, text)) in crate::assembling::texts().iter().enumerate() {
        let bytes = assemble(&[target], text).unwrap();
        assert_same_listing(name, &[], &bytes);
        unjudged += usize::from(!assert_same_unless_it_crashes(name, &some_flags(index), &bytes));
    }
    assert_eq!(unjudged, 4);
}

#[test]
fn every_generator() {
    let mut bytes = assemble(&[], b"OpNop").unwrap();
    for tool in (0..60u32).chain([0xffff]) {
        bytes[8..12].copy_from_slice(&(tool << 16 | 513).to_le_bytes());
        assert_same_listing("generator", &[], &bytes);
    }
}

#[test]
fn every_built_in_names_its_id_or_not() {
    let Kind::Derived(schema) = BuiltIn::KIND else { panic!("an enum is derived") };
    let known = schema.variants.iter().filter(|variant| !variant.unknown);
    let text: String =
        known.map(|each| format!("OpDecorate %{0} BuiltIn {0}\n", each.name)).collect();
    assert_same_listing("built-ins", &[], &assemble(&[], text.as_bytes()).unwrap());
}

#[test]
fn names_that_clash() {
    let names = ["", "_", "a", "a_0", "a_1", "a b", "é", "1", "2", "07", "7_0", "uint", "uint_1"];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..100 {
        let mut lines: Vec<_> = (2..12)
            .flat_map(|id| {
                let definition = match random.u8(..4) {
                    0 => "OpTypeInt 32 0".to_owned(),
                    1 => format!("OpConstant %1 {}", random.u8(..2)),
                    2 => format!("OpTypePointer Input %{}", random.u8(1..12)),
                    _ => "OpUndef %1".to_owned(),
                };
                let (target, name) = (random.u8(1..14), names[random.usize(..names.len())]);
                [format!("%{id} = {definition}\n"), format!("OpName %{target} \"{name}\"\n")]
            })
            .collect();
        random.shuffle(&mut lines);
        let text = format!("%1 = OpTypeInt 32 0\n{}", lines.concat());
        assert_same_listing(&text, &[], &assemble(&[PRESERVE], text.as_bytes()).unwrap());
    }
}

#[test]
fn unknown_opcodes_and_enumerants() {
    let text = br#"%set = OpExtInstImport "GLSL.std.450"  %new = OpExtInstImport "NonSemantic.New"
        OpUnknown(9999, 3) 1 2  OpCapability !99999  OpStore %a %b !0x40000000
        %c = OpExtInst %a %set !999 %b  %d = OpExtInst %a %new 7 %b %c"#;
    let flags = ["--handle-unknown-opcodes", "--color"];
    for flags in [&flags[..1], &flags] {
        assert_same_listing("unknown", flags, &assemble(&[], text).unwrap());
    }
}

#[test]
fn blocks_of_random_control_flow_are_reordered_alike() {
    let mut random = fastrand::Rng::with_seed(2);
    let mut text = String::from("%int = OpTypeInt 64 1 %c = OpUndef %int\n");
    for function in 0..200 {
        text += &format!("%f{function} = OpFunction %int None %type\n");
        let count = random.usize(1..12);
        for block in 0..count {
            let [a, b, c] = [(); 3].map(|()| format!("%b{function}_{}", random.usize(..count)));
            let merges =
                [format!("OpSelectionMerge {a} None"), format!("OpLoopMerge {a} {b} None")];
            let merge = merges.get(random.usize(..4)).map_or("", String::as_str);
            let ends = [
                "OpReturn".to_owned(),
                format!("OpBranch {c}"),
                format!("OpBranchConditional %c {b} {c}"),
                format!("OpSwitch %c {c} -1 {b} 2 {a}"),
            ];
            let end = &ends[random.usize(..ends.len())];
            text += &format!("%b{function}_{block} = OpLabel {merge} {end}\n");
        }
        text += "OpFunctionEnd\n";
    }
    assert_same_listing("random", &FLAGS[3..], &assemble(&[], text.as_bytes()).unwrap());
}
