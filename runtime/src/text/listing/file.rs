//! The listing of a whole file: a line for each field, or for each element of a list.

use alloc::rc::Rc;
use core::borrow::Borrow;
use core::fmt::Write;

use super::code::Standing;
use super::lister::{Layout, Lister};
use crate::error::Error;
use crate::reflect::display::print_field;
use crate::reflect::output::Output;
use crate::reflect::rewrite::DAMAGED;
use crate::reflect::spelling::{is_listed_by_element, prefix_of};
use crate::reflect::{OperandVisitor, Recorder, Value};
use crate::schema::{Field, Kind, TableKind};
use crate::set::{Body, BodyContext, BodySet, File, FileError};
use crate::stream::{Bytes, Stored};
use crate::text::Dialect;

const NOT_CANONICAL: Error = Error::invalid(
    "this is stored in another way than it would be written, so the listing would assemble to other \
     bytes; if it is LEB128 with spare bytes, keep those with `KeptWidth`",
);

impl<D: Dialect> Lister<'_, D> {
    pub(super) fn file(&mut self, file: &impl File) -> Result<(), FileError> {
        self.open(file);
        let listed =
            [Stage::Head, Stage::SideTables, Stage::Code].into_iter().try_for_each(|stage| {
                file.visit(&mut Directives { lister: self, field: None, stage, bodies: 0 })
            });
        listed.map_err(|error| crate::reflect::census::locate(file, error))
    }
}

/// Requires that the parts of `file`, which is all that a text has, give its `bytes`.
pub(super) fn check_canonical<F: File>(file: &F, bytes: &[u8]) -> Result<(), FileError> {
    let again =
        F::__rebuild_file(&mut Stored::new(&Recorder::of(file))).ok_or(DAMAGED)?.to_bytes()?;
    if again == bytes {
        return Ok(());
    }
    let same = again.iter().zip(bytes).take_while(|(ours, theirs)| ours == theirs).count();
    Err(NOT_CANONICAL.at::<Bytes>(same as u64).into())
}

/// The order of the fields in a listing. A side table waits for the tables that it can refer to.
#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Head,
    SideTables,
    /// The first body, and all that follows it.
    Code,
}

/// Lists the fields of one stage.
struct Directives<'d, 'l, D> {
    lister: &'d mut Lister<'l, D>,
    field: Option<&'static Field>,
    stage: Stage,
    /// How many have been met.
    bodies: usize,
}

/// Writes a line but for its end.
fn directive<D: Dialect>(
    lister: &mut Lister<'_, D>,
    field: &'static Field,
    value: &impl Value,
) -> Result<(), Error> {
    lister.text.extend([".", field.name, " "]);
    lister.print(Layout::Directive, |out| print_field(value, field, false, out))
}

impl<D: Dialect> OperandVisitor for Directives<'_, '_, D> {
    type Error = Error;

    fn field<T: Value>(&mut self, field: &'static Field, value: &T) -> Result<(), Error> {
        self.bodies += usize::from(matches!(T::KIND, Kind::Body(_)));
        let stage = match (self.bodies, field.within()) {
            (0, None) => Stage::Head,
            (0, Some(_)) => Stage::SideTables,
            _ => Stage::Code,
        };
        if stage != self.stage {
            return Ok(());
        }
        self.field = Some(field);
        if is_listed_by_element(field) || matches!(T::KIND, Kind::Optional(_) | Kind::Body(_)) {
            return value.visit(self);
        }
        directive(self.lister, field, value).map(|()| self.lister.text.push('\n'))
    }

    fn side_table<T: Value>(&mut self, field: &'static Field, value: &T) -> Result<(), Error> {
        let (stage, bodies) = (self.stage, self.bodies);
        let mut listed = Ok(());
        let _ = self.lister.side_table(field, |lister| {
            listed = Directives { lister, field: None, stage, bodies }.field(field, value);
            Ok(())
        });
        listed
    }

    fn optional<T: Value>(&mut self, value: Option<&T>) -> Result<(), Error> {
        let Some((field, value)) = self.field.zip(value) else { return Ok(()) };
        directive(self.lister, field, value).map(|()| self.lister.text.push('\n'))
    }

    fn list<T: Value>(
        &mut self,
        elements: impl ExactSizeIterator<Item = impl Borrow<T>>,
    ) -> Result<(), Error> {
        let (Some(field), lister) = (self.field, &mut *self.lister) else { return Ok(()) };
        let mark = lister.conventions.comments.first().unwrap_or(&";");
        for (place, element) in (0..).zip(elements) {
            if const { T::KIND.is_scope() } {
                lister.text.push('\n');
            }
            let start = lister.text.len() + field.name.len() + 2;
            directive(lister, field, element.borrow())?;
            if let Some(table) = TableKind::of(field) {
                let mut entry = lister.text.split_off(start);
                lister.dialect.print_entry(field, &mut entry);
                lister.text.push_str(&entry);
                lister.add_entry(field, element.borrow());
                if lister.needs_number(table, place) {
                    let (prefix, first) =
                        (prefix_of(Kind::Derived(table.index)), lister.first_index(table));
                    let _ = write!(lister.text, " {mark} {prefix}{}", first + place);
                }
            } else if let Some(first) = lister.dialect.first_index(field) {
                let _ = write!(lister.text, " {mark} {}", first + place);
            }
            lister.text.push('\n');
        }
        Ok(())
    }

    fn body<I: BodySet<C>, C: BodyContext>(&mut self, body: &Body<'_, I, C>) -> Result<(), Error> {
        let name = self.field.map_or("", |field| field.name);
        let mut beside = self.lister.beside(self.field);
        for (position, names) in self.lister.style.labels.iter().filter(|_| self.bodies == 1) {
            Rc::make_mut(&mut beside.labels).entry(*position).or_default().extend_from_slice(names);
        }
        self.lister.text.extend(["\n", name, ":\n"]);
        let context = || body.context().clone().into();
        self.lister.code::<I::Set>(
            body.reader(),
            &context,
            &beside,
            Some(name.into()),
            Standing::AfterLabel,
        )
    }
}
