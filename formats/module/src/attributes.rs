//! The attributes of functions, calls and variables.

use opcodec_bitcode::records::{AttributeFlags, AttributeKind, Slot};

use crate::{AttributesId, IndexSet, Name, TypeId};

/// One attribute. [`Attributes`] has an example.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Attribute {
    /// One with no value, as `nounwind`.
    Flag(AttributeKind),
    /// One with a number, as `align 8`.
    Integer(AttributeKind, u64),
    /// One with a type, as `byval(i32)`.
    Type(AttributeKind, TypeId),
    /// A key, with or without a value, as `"target-cpu"="x86-64"`.
    Text(Name, Option<Name>),
    /// One with ranges of integers, as `range(i32 0, 8)`.
    Ranges {
        /// Which attribute it is.
        kind: AttributeKind,
        /// The bits of each bound.
        width: u32,
        /// Each range's lower and upper bound, in words with the lowest first.
        bounds: Box<[[Box<[i64]>; 2]]>,
    },
}

impl Attribute {
    /// Its kind, unless it is text.
    pub fn kind(&self) -> Option<AttributeKind> {
        match *self {
            Self::Flag(kind) | Self::Integer(kind, _) | Self::Type(kind, _) => Some(kind),
            Self::Ranges { kind, .. } => Some(kind),
            Self::Text(..) => None,
        }
    }
}

/// The names that LLVM spells with underscores, which follow no rule.
const UNDERSCORED: &str = "\
    coro_elide_safe coro_only_destroy_when_complete dead_on_return dead_on_unwind \
    dereferenceable_or_null disable_sanitizer_instrumentation fn_ret_thunk_extern \
    hybrid_patchable inaccessiblemem_or_argmemonly nocf_check nosanitize_bounds \
    nosanitize_coverage null_pointer_is_valid returns_twice sanitize_address \
    sanitize_alloc_token sanitize_hwaddress sanitize_memory sanitize_memtag \
    sanitize_numerical_stability sanitize_realtime sanitize_realtime_blocking sanitize_thread \
    sanitize_type speculative_load_hardening vscale_range";

/// As in LLVM's assembly.
pub(crate) fn keyword(kind: AttributeKind) -> String {
    use AttributeKind::*;
    let name = match kind {
        Alignment => "align",
        AllocatedPointer => "allocptr",
        OptimizeForDebugging => "optdebug",
        OptimizeNone => "optnone",
        StructRet => "sret",
        OptimizeForSize => "optsize",
        SExt => "signext",
        ZExt => "zeroext",
        StackAlignment => "alignstack",
        StackProtect => "ssp",
        StackProtectReq => "sspreq",
        StackProtectStrong => "sspstrong",
        Other(number) => return number.to_string(),
        _ => &format!("{kind:?}").to_lowercase(),
    };
    let is_same = |spelled: &&str| spelled.bytes().filter(|&it| it != b'_').eq(name.bytes());
    UNDERSCORED.split(' ').find(is_same).unwrap_or(name).to_owned()
}

/// Each flag of the masks that releases up to 3.2 store, with the attribute that it stands for.
#[rustfmt::skip]
pub(crate) fn mask_flags(it: &mut AttributeFlags) -> impl Iterator<Item = (&mut bool, AttributeKind)> {
    use AttributeKind::*;
    [
        (&mut it.zeroext, ZExt), (&mut it.signext, SExt), (&mut it.noreturn, NoReturn),
        (&mut it.inreg, InReg), (&mut it.sret, StructRet), (&mut it.nounwind, NoUnwind),
        (&mut it.noalias, NoAlias), (&mut it.byval, ByVal), (&mut it.nest, Nest),
        (&mut it.readnone, ReadNone), (&mut it.readonly, ReadOnly), (&mut it.noinline, NoInline),
        (&mut it.alwaysinline, AlwaysInline), (&mut it.optsize, OptimizeForSize),
        (&mut it.ssp, StackProtect), (&mut it.sspreq, StackProtectReq),
        (&mut it.nocapture, NoCapture), (&mut it.noredzone, NoRedZone),
        (&mut it.noimplicitfloat, NoImplicitFloat), (&mut it.naked, Naked),
        (&mut it.inlinehint, InlineHint), (&mut it.returns_twice, ReturnsTwice),
        (&mut it.uwtable, UwTable), (&mut it.nonlazybind, NonLazyBind),
        (&mut it.sanitize_address, SanitizeAddress), (&mut it.minsize, MinSize),
        (&mut it.noduplicate, NoDuplicate), (&mut it.sspstrong, StackProtectStrong),
        (&mut it.sanitize_thread, SanitizeThread), (&mut it.sanitize_memory, SanitizeMemory),
        (&mut it.nobuiltin, NoBuiltin), (&mut it.returned, Returned), (&mut it.cold, Cold),
    ].into_iter()
}

/// The attribute lists of a module. Each has those of a function, its result and its parameters.
///
/// ```
/// use opcodec_module::{Attribute, AttributeKind, Module, Slot};
///
/// let mut attributes = Module::new().attributes;
/// let list = attributes.add([(Slot::FUNCTION, Attribute::Flag(AttributeKind::NoUnwind))]);
/// assert!(attributes.find(list, Slot::FUNCTION, AttributeKind::NoUnwind).is_some());
/// assert!(attributes.find(list, Slot(1), AttributeKind::NoUnwind).is_none());
/// ```
#[derive(Debug, Clone, Default)]
pub struct Attributes {
    pub(crate) groups: IndexSet<(Slot, Box<[Attribute]>)>,
    pub(crate) lists: IndexSet<Box<[u32]>>,
}

impl Attributes {
    /// The list of these attributes. An empty list is `None`.
    pub fn add(
        &mut self,
        list: impl IntoIterator<Item = (Slot, Attribute)>,
    ) -> Option<AttributesId> {
        let mut list: Vec<_> = list.into_iter().collect();
        list.sort_by_key(|(slot, _)| slot.0.wrapping_add(1));
        let runs = list.chunk_by(|left, right| left.0 == right.0);
        let groups = runs.map(|run| (run[0].0, run.iter().map(|(_, it)| it.clone()).collect()));
        let groups = groups.map(|group| self.groups.insert_full(group).0 as u32).collect();
        self.add_groups(groups)
    }

    pub(crate) fn add_groups(&mut self, groups: Box<[u32]>) -> Option<AttributesId> {
        (!groups.is_empty()).then(|| AttributesId::at(self.lists.insert_full(groups).0))
    }

    /// Each attribute of a list, with what it applies to.
    pub fn iter(&self, list: Option<AttributesId>) -> impl Iterator<Item = (Slot, &Attribute)> {
        let groups = list.into_iter().flat_map(|id| &self.lists[id.index()]);
        groups.flat_map(|&group| {
            let (slot, attributes) = &self.groups[group as usize];
            attributes.iter().map(|attribute| (*slot, attribute))
        })
    }

    /// The attributes of a list at one slot.
    pub(crate) fn at(
        &self,
        list: Option<AttributesId>,
        slot: Slot,
    ) -> impl Iterator<Item = &Attribute> {
        let groups = list
            .into_iter()
            .flat_map(|id| &self.lists[id.index()])
            .map(|&it| &self.groups[it as usize]);
        groups.filter(move |(own, _)| *own == slot).flat_map(|(_, attributes)| attributes)
    }

    /// The attribute of one kind at one slot.
    pub fn find(
        &self,
        list: Option<AttributesId>,
        slot: Slot,
        kind: AttributeKind,
    ) -> Option<&Attribute> {
        self.at(list, slot).find(|it| it.kind() == Some(kind))
    }

    pub(crate) fn to_vec(&self, list: Option<AttributesId>) -> Vec<(Slot, Attribute)> {
        self.iter(list).map(|(slot, attribute)| (slot, attribute.clone())).collect()
    }
}
