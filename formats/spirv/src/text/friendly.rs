//! The names that ids get from `OpName`, built-ins, types and constants.

use alloc::boxed::Box;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::ops::Range;

use opcodec::Value;
use opcodec::text::push_decimal;

use super::HashMap;
use super::number::print_literal;
use super::outline::Line;
use crate::id_table::IdTable;
use crate::kinds::{BuiltIn, Decoration, FPEncoding};
use crate::{Id, Op};

/// All names together, and all their uses, can take this many times the module's size. A type's name
/// is made of other names, so it could double with each instruction.
const TEXT_PER_MODULE_BYTE: usize = 64;
/// What they can take besides, so that a small module can have the longest name.
const SPARE_TEXT: usize = 16 << 20;

const UNNAMED: u32 = 0;
const OWN_NUMBER: u32 = 1;
const FIRST_NAME: u32 = 2;

#[derive(Default)]
pub(super) struct FriendlyNames {
    /// One of the three constants above. From the last on, it counts `spans`.
    ids: IdTable,
    spans: Vec<Range<usize>>,
    text: Vec<u8>,
    most_text: usize,
    /// Each name in `text`, with the first suffix that a clash has not tried.
    taken: HashMap<Box<[u8]>, u32>,
    has_numeric_name: bool,
    draft: Vec<u8>,
}

enum Part<'a> {
    Text(&'a str),
    Number(u32),
    NameOf(Id),
}

impl FriendlyNames {
    pub(super) fn new(module_bytes: usize) -> Self {
        let most_text =
            module_bytes.saturating_mul(TEXT_PER_MODULE_BYTE).saturating_add(SPARE_TEXT);
        Self { most_text, ..Self::default() }
    }

    /// Whether the names stay within their limit, even if each word of the module is an id.
    pub(super) fn fit(&self, words: &[[u8; 4]]) -> bool {
        let lengths = words.iter().map(|word| self.length(Id(u32::from_le_bytes(*word))));
        let are_short = self.spans.iter().all(|span| span.len() <= 4 * TEXT_PER_MODULE_BYTE);
        self.text.len() <= self.most_text
            && (are_short || lengths.fold(0, usize::saturating_add) <= self.most_text)
    }

    #[inline(always)]
    pub(super) fn write_after<const N: usize>(&self, before: &[u8; N], id: Id, text: &mut Vec<u8>) {
        let Some(span) = self.span(id) else { return push_decimal(text, before, id.0.into()) };
        text.extend_from_slice(before);
        text.extend_from_slice(&self.text[span.clone()]);
    }

    #[inline(always)]
    pub(super) fn length(&self, id: Id) -> usize {
        self.span(id).map_or_else(|| (id.0 | 1).ilog10() as usize + 1, Range::len)
    }

    #[inline(always)]
    fn span(&self, id: Id) -> Option<&Range<usize>> {
        if self.spans.is_empty() {
            return None;
        }
        self.spans.get((self.ids.get(id) as usize).wrapping_sub(FIRST_NAME as usize))
    }

    /// The first instruction that names an id wins.
    #[inline]
    pub(super) fn learn(&mut self, line: &Line<'_, '_>) {
        let id = match (line.op, line.result()) {
            (Op::Name { target, .. } | Op::Decorate { target, .. }, _) => *target,
            (_, Some(result)) => result,
            _ => return,
        };
        if self.ids.get(id) != UNNAMED {
            return;
        }
        let mut draft = core::mem::take(&mut self.draft);
        draft.clear();
        if self.text.len() <= self.most_text && self.suggest(line, &mut draft) {
            self.give(id, &mut draft);
        } else if line.result().is_some() {
            self.keep_number(id, &mut draft);
        }
        self.draft = draft;
    }

    #[inline]
    fn keep_number(&mut self, id: Id, draft: &mut Vec<u8>) {
        if !self.has_numeric_name {
            return self.ids.set(id, OWN_NUMBER);
        }
        draft.clear();
        push_decimal(draft, b"", id.0.into());
        self.give(id, draft);
    }

    fn give(&mut self, id: Id, name: &mut Vec<u8>) {
        name.extend(name.is_empty().then_some(b'_'));
        name.iter_mut().filter(|byte| !byte.is_ascii_alphanumeric()).for_each(|byte| *byte = b'_');
        if name.iter().all(u8::is_ascii_digit) {
            self.has_numeric_name = true;
            if as_number(name).is_some_and(|number| self.ids.get(Id(number)) == OWN_NUMBER) {
                self.taken.entry(name.as_slice().into()).or_insert(0);
            }
        }
        let length = name.len();
        while self.taken.contains_key(name.as_slice()) {
            name.truncate(length);
            let next = self.taken.get_mut(name.as_slice()).expect("the plain name was taken");
            push_decimal(name, b"_", (*next).into());
            *next += 1;
        }
        self.taken.insert(name.as_slice().into(), 0);
        self.ids.set(id, FIRST_NAME + self.spans.len() as u32);
        self.spans.push(self.text.len()..self.text.len() + name.len());
        self.text.extend_from_slice(name);
    }

    /// Writes the name that the instruction gives, and says whether there is one.
    fn suggest(&self, line: &Line<'_, '_>, name: &mut Vec<u8>) -> bool {
        use Part::{NameOf, Number, Text};
        let mut join = |parts: &[Part<'_>]| {
            parts.iter().for_each(|part| match *part {
                Text(text) => name.extend_from_slice(text.as_bytes()),
                Number(number) => push_decimal(name, b"", number.into()),
                NameOf(id) => self.write_after(b"", id, name),
            });
        };
        match *line.op {
            Op::Name { name: given, .. } => name.extend_from_slice(given.as_bytes()),
            Op::Decorate { decoration: Decoration::BuiltIn(built_in), .. } => {
                let Some(known) = built_in_name(built_in) else { return false };
                name.extend_from_slice(known.as_bytes());
            }
            Op::TypeVoid { .. } => join(&[Text("void")]),
            Op::TypeBool { .. } => join(&[Text("bool")]),
            Op::TypeInt { width, signedness, .. } => {
                let (sign, letter) = if signedness == 0 { ("u", "u") } else { ("", "i") };
                match width {
                    8 => join(&[Text(sign), Text("char")]),
                    16 => join(&[Text(sign), Text("short")]),
                    32 => join(&[Text(sign), Text("int")]),
                    64 => join(&[Text(sign), Text("long")]),
                    _ => join(&[Text(letter), Number(width)]),
                }
            }
            Op::TypeFloat { width, floating_point_encoding: encoding, .. } => {
                match (encoding, width) {
                    (Some(FPEncoding::BFloat16KHR), _) => join(&[Text("bfloat16")]),
                    (Some(FPEncoding::Float8E4M3EXT), _) => join(&[Text("fp8e4m3")]),
                    (Some(FPEncoding::Float8E5M2EXT), _) => join(&[Text("fp8e5m2")]),
                    (_, 16) => join(&[Text("half")]),
                    (_, 32) => join(&[Text("float")]),
                    (_, 64) => join(&[Text("double")]),
                    _ => join(&[Text("fp"), Number(width)]),
                }
            }
            Op::TypeVector { component_type, component_count, .. } => {
                join(&[Text("v"), Number(component_count), NameOf(component_type)]);
            }
            Op::TypeMatrix { column_type, column_count, .. } => {
                join(&[Text("mat"), Number(column_count), NameOf(column_type)]);
            }
            Op::TypeArray { element_type, length, .. } => {
                join(&[Text("_arr_"), NameOf(element_type), Text("_"), NameOf(length)]);
            }
            Op::TypeRuntimeArray { element_type, .. } => {
                join(&[Text("_runtimearr_"), NameOf(element_type)]);
            }
            Op::TypeNodePayloadArrayAMDX { payload_type, .. } => {
                join(&[Text("_payloadarr_"), NameOf(payload_type)]);
            }
            Op::TypePointer { storage_class, r#type, .. } => {
                join(&[Text("_ptr_"), Text(&text_of(storage_class)), Text("_"), NameOf(r#type)]);
            }
            Op::TypeUntypedPointerKHR { storage_class, .. } => {
                join(&[Text("_ptr_"), Text(&text_of(storage_class))]);
            }
            Op::TypePipe { qualifier, .. } => join(&[Text("Pipe"), Text(&text_of(qualifier))]),
            Op::TypeEvent { .. } => join(&[Text("Event")]),
            Op::TypeDeviceEvent { .. } => join(&[Text("DeviceEvent")]),
            Op::TypeReserveId { .. } => join(&[Text("ReserveId")]),
            Op::TypeQueue { .. } => join(&[Text("Queue")]),
            Op::TypePipeStorage { .. } => join(&[Text("PipeStorage")]),
            Op::TypeNamedBarrier { .. } => join(&[Text("NamedBarrier")]),
            Op::TypeStruct { result, .. } => join(&[Text("_struct_"), Number(result.0)]),
            Op::TypeOpaque { name: given, .. } => {
                let given = given.as_bytes();
                join(&[Text(if given.is_empty() { "Opaque__" } else { "Opaque_" })]);
                name.extend_from_slice(given);
            }
            Op::ConstantTrue { .. } => join(&[Text("true")]),
            Op::ConstantFalse { .. } => join(&[Text("false")]),
            Op::Constant { result_type, .. } => {
                join(&[NameOf(result_type), Text("_")]);
                print_literal(line.literal_type, &line.words[3..], name);
                name.iter_mut().filter(|byte| **byte == b'-').for_each(|byte| *byte = b'n');
            }
            _ => return false,
        }
        true
    }
}

/// The id whose own number these digits are.
fn as_number(digits: &[u8]) -> Option<u32> {
    str::from_utf8(digits).ok().filter(|digits| !digits.starts_with('0'))?.parse().ok()
}

fn text_of(enumerant: impl Value) -> String {
    enumerant.display().to_string()
}

/// Only the built-ins of the first versions have one.
fn built_in_name(built_in: BuiltIn) -> Option<String> {
    use BuiltIn::*;
    let name = text_of(built_in);
    Some(match built_in {
        Position | PointSize | ClipDistance | CullDistance | VertexId | InstanceId
        | PrimitiveId | InvocationId | Layer | ViewportIndex | TessLevelOuter | TessLevelInner
        | TessCoord | PatchVertices | FragCoord | PointCoord | FrontFacing | SampleId
        | SamplePosition | SampleMask | FragDepth | HelperInvocation | NumWorkgroups
        | WorkgroupSize | WorkgroupId | LocalInvocationId | GlobalInvocationId
        | LocalInvocationIndex | VertexIndex | InstanceIndex | BaseInstance => {
            ["gl_", &name.replace("Id", "ID").replace("group", "Group")].concat()
        }
        WorkDim
        | GlobalSize
        | EnqueuedWorkgroupSize
        | GlobalOffset
        | GlobalLinearId
        | SubgroupSize
        | SubgroupMaxSize
        | NumSubgroups
        | NumEnqueuedSubgroups
        | SubgroupId
        | SubgroupLocalInvocationId => name,
        SubgroupEqMask | SubgroupGeMask | SubgroupGtMask | SubgroupLeMask | SubgroupLtMask => {
            name + "KHR"
        }
        _ => return None,
    })
}
