//! A pass that makes each function count its calls.

use opcodec::{Body, Error, ErrorKind, File, FileError, KeptWidth, List};

use super::isa::{Op, OpBuilder};
use super::module::{
    Export, Exported, Expression, Function, Global, GlobalType, Imported, Module, Mutability,
    Section,
};
use super::operands::{GlobalIndex, ValueType};

/// A counter is exported under this, followed by the place of its function in the `Code` section.
pub const EXPORT_PREFIX: &str = "calls.";

/// The module with an exported `i64` global for each function that it defines, and without its DWARF
/// sections, whose offsets would be wrong. The new globals come last, so no index changes.
pub fn add_counters(bytes: &[u8]) -> Result<Vec<u8>, FileError> {
    let mut module = Module::from_bytes(bytes)?;
    if let Some(reason) = module.sections.iter().find_map(obstacle) {
        return Err(Error::from(ErrorKind::Invalid { reason }).into());
    }
    let first: u32 = module.sections.iter().map(globals_in).sum();
    let counters = (first..).map(|index| GlobalIndex(index.into()));
    let bodies = module.functions().zip(counters.clone()).map(count_calls);
    let bodies = bodies.collect::<Result<Vec<_>, _>>()?;
    let names = Vec::from_iter((0..bodies.len()).map(|place| format!("{EXPORT_PREFIX}{place}")));

    let zero = Expression(List::new(&[Op::I64Const(0)]));
    let global = Global(GlobalType(ValueType::I64, Mutability::Variable), zero);
    let mut globals = std::iter::repeat_n(global, bodies.len());
    let mut exports =
        names.iter().zip(counters).map(|(name, it)| Export { name, item: Exported::Global(it) });
    let mut bodies = bodies.iter();

    module.sections.retain(|section| !is_custom(section, |name| name.starts_with(".debug_")));
    insert_if_missing(&mut module.sections, Section::Global(KeptWidth::from(Vec::new()).into()));
    insert_if_missing(&mut module.sections, Section::Export(KeptWidth::from(Vec::new()).into()));
    for section in &mut module.sections {
        match section {
            Section::Global(all) => all.value.value.extend(&mut globals),
            Section::Export(all) => all.value.value.extend(&mut exports),
            Section::Code(all) => {
                for (code, edited) in all.value.value.iter_mut().zip(&mut bodies) {
                    code.0.value.body = Body::new(edited);
                }
            }
            _ => {}
        }
    }
    module.to_bytes()
}

fn count_calls((function, counter): (&Function, GlobalIndex)) -> Result<Vec<u8>, Error> {
    let edited = function.body.edit(|op, place, code| {
        if place.start() == 0 {
            code.global_get(counter).i64_const(1).i64_add().global_set(counter);
        }
        code.emit(op);
        Ok(())
    })?;
    Ok(edited.body().bytes().to_vec())
}

/// Why a module with this section can get no counters.
fn obstacle(section: &Section) -> Option<&'static str> {
    match section {
        Section::Export(all)
            if all.value.value.iter().any(|it| it.name.starts_with(EXPORT_PREFIX)) =>
        {
            Some("the module has counters already")
        }
        _ if is_custom(section, |name| name == "linking") => {
            Some("this is an object file, whose relocations would be wrong; link it first")
        }
        _ => None,
    }
}

fn is_custom(section: &Section, has_name: impl Fn(&str) -> bool) -> bool {
    matches!(section, Section::Custom(custom) if has_name(custom.value.name.value))
}

fn globals_in(section: &Section) -> u32 {
    let count = match section {
        Section::Import(all) => {
            all.value.value.iter().filter(|it| matches!(it.item, Imported::Global(_))).count()
        }
        Section::Global(all) => all.value.value.len(),
        _ => 0,
    };
    count as u32
}

/// Puts an `empty` section of globals or exports where the format wants it.
fn insert_if_missing<'a>(sections: &mut Vec<Section<'a>>, empty: Section<'a>) {
    let rank = |section: &Section| match section {
        Section::Global(_) => 1,
        Section::Export(_) => 2,
        Section::Start(_) | Section::Element(_) | Section::DataCount(_) => 3,
        Section::Code(_) | Section::Data(_) => 3,
        _ => 0,
    };
    let place = sections.iter().position(|section| rank(section) >= rank(&empty));
    if let Some(place) = place.filter(|&place| rank(&sections[place]) != rank(&empty)) {
        sections.insert(place, empty);
    }
}
