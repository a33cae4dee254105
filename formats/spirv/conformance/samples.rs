//! What `spirv-dis` cannot judge: kinds that stand only in constants, and what it prints wrongly.

use std::process::Command;

use opcodec::{Operand, Reader, Words32};
use opcodec_spirv::ext::{clspv_reflection, shader_debug_info};
use opcodec_spirv::kinds::{self, Decoration};
use opcodec_spirv::{Id, Module, ModuleWriter, Op, Version};
use opcodec_tests::tools;

use crate::grammar::{Maker, items, load, value_of};

/// A kind's name, and a function from its words to its text.
type Kind = (&'static str, fn(&[u8]) -> String);

fn text<T: for<'a> Operand<'a, Words32>>(bytes: &[u8]) -> String {
    let mut reader = Reader::new(bytes).strict();
    let value = T::decode(&mut reader, &()).unwrap();
    assert!(reader.is_empty());
    let mut buffer = opcodec::Buffer::new();
    buffer.append(|writer| value.encode(writer, &())).unwrap();
    assert_eq!(buffer.as_bytes(), bytes);
    value.display().to_string()
}

macro_rules! kinds {
    ($module:ident: $($name:ident)*) => { &[$((stringify!($name), text::<$module::$name>)),*] };
}

/// The core kinds that no instruction holds.
pub(crate) const KINDS_OF_CONSTANTS: &[Kind] = kinds!(kinds:
    ComponentType CooperativeMatrixLayout CooperativeMatrixUse CooperativeVectorMatrixLayout
    FragmentShadingRate ImageChannelDataType ImageChannelOrder KernelEnqueueFlags KernelProfilingInfo
    MemorySemantics OverflowModes QuantizationModes RayFlags RayQueryCandidateIntersectionType
    RayQueryCommittedIntersectionType RayQueryIntersection Scope TensorClampMode
);

fn assert_named_as_in(file: &str, kinds: &[Kind]) {
    let grammar = load(file);
    let mut maker = Maker::new(&[&grammar], "");
    for (name, text) in kinds {
        let kind =
            items(&grammar, "operand_kinds").iter().find(|kind| kind["kind"] == *name).unwrap();
        for enumerant in items(kind, "enumerants") {
            let bytes: Vec<u8> =
                maker.enumerants(&[enumerant]).into_iter().flat_map(u32::to_le_bytes).collect();
            let expected = match enumerant["enumerant"].as_str().unwrap() {
                _ if kind["category"] == "BitEnum" && value_of(enumerant) == 0 => "None",
                "FlagIsPublic" => "FlagIsProtected|FlagIsPrivate",
                name => name,
            };
            assert_eq!(text(&bytes).split('(').next(), Some(expected));
        }
    }
}

#[test]
fn kinds_of_constants_have_the_grammars_names() {
    assert_named_as_in("spirv.core", KINDS_OF_CONSTANTS);
    assert_named_as_in(
        "extinst.nonsemantic.clspvreflection",
        kinds!(clspv_reflection: KernelPropertyFlags),
    );
    let debug: &[Kind] = kinds!(shader_debug_info:
        DebugInfoFlags BuildIdentifierFlags DebugBaseTypeAttributeEncoding DebugCompositeType
        DebugTypeQualifier DebugOperation DebugImportedEntity
    );
    assert_named_as_in("extinst.nonsemantic.shader.debuginfo", debug);
    assert_named_as_in("extinst.nonsemantic.shader.debuginfo.100", debug);
}

fn assert_written_as_by_spirv_as(decoration: Decoration<'_>, text: &str) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, format!("OpDecorate %1 {text}")).unwrap();
    let theirs = tools::output(Command::new("spirv-as").arg(file.path()).args(["-o", "-"]));
    let op = Op::Decorate { target: Id(1), decoration };
    let mut writer = ModuleWriter::new(Version::new(1, 6));
    writer.push(&op).unwrap();
    assert_eq!(writer.finish()[12..], theirs[12..]);
    assert_eq!(Module::new(&theirs).unwrap().instructions().strict().next(), Some(Ok(op)));
}

#[test]
fn a_float_parameter_is_written_as_spirv_as_writes_it() {
    let decoration = Decoration::FPMaxErrorDecorationINTEL(2.5);
    assert_written_as_by_spirv_as(decoration, "FPMaxErrorDecorationINTEL 2.5");
}

#[test]
fn initialization_modes_are_written_as_spirv_as_writes_them() {
    use kinds::InitializationModeQualifier::{
        InitOnDeviceReprogramALTERA, InitOnDeviceResetALTERA,
    };
    for mode in [InitOnDeviceReprogramALTERA, InitOnDeviceResetALTERA] {
        let text = format!("InitModeALTERA {}", opcodec::Value::display(&mode));
        assert_written_as_by_spirv_as(Decoration::InitModeALTERA(mode), &text);
    }
}
