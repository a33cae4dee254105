//! Raises what LLVM 22 still reads in bitcode, but no longer in assembly.

mod attributes;
mod code;
mod constants;
mod debug;
mod draft;
mod hints;

use std::borrow::Cow;

use super::printer::parts;
use crate::error::{Result, unsupported};
use crate::release::Release;
use crate::{MetadataItem, Module, upgrade};
pub(super) use code::bit_cast_between_spaces;

/// Raising may copy or make so many things for each part of the module, plus a base.
const EXPANSION: (u64, u64) = (16, 1 << 20);

/// Accounts for work that the size of the module does not bound.
struct Allowance<'m> {
    original: &'m Module,
    spent: u64,
    limit: Option<u64>,
}

impl Allowance<'_> {
    fn spend(&mut self, amount: usize) -> Result {
        let (factor, base) = EXPANSION;
        self.spent += amount as u64;
        let limit = || base + factor * parts(self.original);
        if self.spent > base && self.spent > *self.limit.get_or_insert_with(limit) {
            return Err(unsupported!(
                "it expands past the limit of {base} plus {factor} for each part"
            ));
        }
        Ok(())
    }
}

/// The module in today's forms, and what the text should say about the change.
///
/// A module that cannot be raised is still worth reading, so it is given as it is.
pub(super) fn for_assembly(original: &Module) -> (Cow<'_, Module>, Vec<String>) {
    match raise(original) {
        Ok(module) => {
            let before =
                |what| original.dropped.iter().find(|it| it.0 == what).map_or(0, |it| it.1);
            let added = module.dropped.iter().map(|(what, count)| (what, count - before(what)));
            let lost = added.filter(|&(_, count)| count > 0);
            let remarks = lost.map(|(what, count)| format!("Left out: {what} ({count})")).collect();
            (module, remarks)
        }
        Err(error) => (Cow::Borrowed(original), vec![format!("Not raised to LLVM 22: {error}")]),
    }
}

fn raise(original: &Module) -> Result<Cow<'_, Module>> {
    let mut module = upgrade::for_release(original, Release::NEWEST)?;
    let mut allowance = Allowance { original, spent: 0, limit: None };
    if has_narrow_constructors(&module) {
        upgrade::widen_constructors(module.to_mut());
    }
    if debug::is_outdated(&module) {
        debug::raise(module.to_mut(), &mut allowance)?;
    }
    // What these two look for has not been written since pointers became opaque.
    if module.types.has_typed_pointers {
        code::raise(&mut module)?;
        attributes::drop_unsuitable(&mut module, &mut allowance)?;
    }
    attributes::replace_lone_strictfp(&mut module, &mut allowance)?;
    hints::drop_malformed(&mut module);
    move_linker_options(&mut module);
    constants::raise(&mut module, &mut allowance)?;
    Ok(module)
}

fn has_narrow_constructors(module: &Module) -> bool {
    let lists =
        ["llvm.global_ctors", "llvm.global_dtors"].into_iter().flat_map(|it| module.find(it));
    let mut entries = lists.flat_map(|id| module.types[module[id].value_type].members());
    entries.any(|entry| module.types.member_count(entry) == Some(2))
}

/// They were a module flag up to 4.
fn move_linker_options(module: &mut Cow<'_, Module>) {
    const NAME: &str = "llvm.linker.options";
    let metadata = &module.metadata;
    let flags = metadata.named.iter().filter(|(name, _)| *name == "llvm.module.flags");
    let options = flags.flat_map(|(_, flags)| flags).find_map(|&flag| {
        let mut links = metadata.tuple_links(flag)?.skip(1);
        let (key, options) = (links.next()??, links.next()??);
        matches!(metadata.get(key), MetadataItem::String(b"Linker Options")).then_some(options)
    });
    if let Some(options) = options.and_then(|it| metadata.tuple_links(it)).map(Vec::from_iter)
        && metadata.named.iter().all(|(name, _)| *name != NAME)
    {
        module.to_mut().metadata.named.push((NAME.into(), options.into_iter().flatten().collect()));
    }
}
