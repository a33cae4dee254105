//! The constant description of a set.

use opcodec::schema::{Class, Field, Kind, Role, Schema, Syntax};
use opcodec::{Bytes, Instruction, List, Operand, Value, VariantData, Version};

#[derive(Clone, Operand)]
struct Reg(#[op(use)] u8);

#[derive(Operand)]
#[op(mask = u8)]
struct Flags {
    #[op(bit = 3, name = "Hot", alias = "Warm")]
    hot: bool,
    #[op(unknown)]
    other: u8,
}

/// A machine.
#[derive(Instruction)]
#[op(format = Bytes, context = Version, data = u32)]
enum Op<'a> {
    /// Calls a function.
    ///
    ///     call r0
    #[op(name = "call", alias = "invoke", data = 2 + 3)]
    Call {
        /// What it returns.
        #[op(type, name = "returns")]
        ty: u8,
        #[op(def)]
        result: Reg,
        #[op(count = u8)]
        args: List<'a, Reg>,
        flags: Flags,
    },
    #[op(terminator, versions = 2..5, alias = 8)]
    Jump(#[op(target, fold = 0..3)] i16),
}

const SCHEMA: &Schema = Op::SCHEMA;

#[test]
fn names_and_docs() {
    assert_eq!((SCHEMA.name, SCHEMA.doc), ("Op", "A machine."));
    assert_eq!(SCHEMA.class, Class::Instructions(Syntax::Commas));
    let call = &SCHEMA.variants[0];
    assert_eq!((call.name, call.aliases), ("call", &["invoke"][..]));
    assert_eq!(call.doc, "Calls a function.\n\n    call r0");
    assert_eq!((call.fields[0].name, call.fields[0].doc), ("returns", "What it returns."));
}

#[test]
fn numbers_and_versions() {
    let jump = Op::Jump(0).variant();
    let each = jump.encodings.iter().map(|each| (each.codes.clone(), each.versions.clone()));
    assert_eq!(each.collect::<Vec<_>>(), [(1..=3, 2..=4), (8..=10, 2..=4)]);
    assert!(jump.terminator && !SCHEMA.variants[0].terminator);
}

#[test]
fn a_role_comes_from_the_field_or_else_its_newtype() {
    let roles = SCHEMA.variants.iter().flat_map(|variant| variant.fields).map(Field::role);
    let expected = [Some(Role::Type), Some(Role::Def), Some(Role::Use), None, Some(Role::Target)];
    assert_eq!(roles.collect::<Vec<_>>(), expected);
}

#[test]
fn kinds_lead_to_the_schemas_of_operands() {
    let args = SCHEMA.variants[0].fields[2].kind;
    assert!(matches!(args, Kind::List(Kind::Derived(Schema { name: "Reg", .. }))));
    let Kind::Derived(flags) = Flags::KIND else { panic!("a mask is derived") };
    let [hot, other] = flags.variants[0].fields else { panic!("it has two fields") };
    assert_eq!((hot.name, hot.bit, hot.aliases, other.bit), ("Hot", Some(3), &["Warm"][..], None));
}

#[test]
fn variants_carry_data() {
    assert_eq!(Op::DATA, [Some(5), None]);
    assert_eq!(Op::decode(&[0; 5]).unwrap().data(), Some(&5));
}
