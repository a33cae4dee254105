//! Files that are nothing but the code of one set.

use std::format;
use std::io::Write;
use std::path::Path;
use std::prelude::rust_2024::*;
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::{ArgMatches, Command};

use super::assembly::{
    Products, listing_style, products, with_address_flags, with_common_flags, with_symbols,
};
use super::{FileFormat, ListOptions, Stats, Tool, counted};
use crate::reflect::census;
use crate::reflect::flow::{Branches, Destination};
use crate::schema::Schema;
use crate::set::StreamOfSet;
use crate::stream::Geometry;
use crate::text::{Assembled, Assembler, Dialect};
use crate::tools::graph::Graph;
use crate::tools::reference::Reference;
use crate::tools::verify::{Problem, Verifier};
use crate::{Buffer, Decoder, Encoder, Instruction, InstructionSet, Place, Reader, text};

type Setup<I> = for<'x> fn(
    Verifier<'x, 'x, <I as InstructionSet>::Op<'x>>,
) -> Verifier<'x, 'x, <I as InstructionSet>::Op<'x>>;

/// The [`FileFormat`] of files that hold instructions of the set `I`, and nothing else.
///
/// ```
/// use opcodec::command::{FileFormat, RawCode};
/// use opcodec::{Bytes, Instruction};
///
/// #[derive(Instruction)]
/// #[op(format = Bytes)]
/// enum Op { Halt, Push(u8) }
///
/// let vm = RawCode::<Op>::new("vm").verifier(|verifier| {
///     verifier.rule(|op, _| if let Op::Push(13) = op { Err("that is unlucky") } else { Ok(()) })
/// });
/// assert_eq!(vm.verify(&[1, 13]).unwrap_err().to_string(), "at byte 0x0: Push: that is unlucky");
/// ```
pub struct RawCode<I: InstructionSet, D = ()> {
    name: &'static str,
    context: fn() -> I::Start,
    setup: Setup<I>,
    dialect: fn() -> D,
}

impl<I: InstructionSet> RawCode<I> {
    /// Code that starts in the default context. `name` is the command's, and the format's.
    pub fn new(name: &'static str) -> Self
    where
        I::Start: Default,
    {
        Self::with_context(name, Default::default)
    }

    /// Code that starts in the context that `context` gives. It does not compile for a stream of bits,
    /// whose end only a container can tell.
    pub fn with_context(name: &'static str, context: fn() -> I::Start) -> Self {
        const { assert!(!StreamOfSet::<I>::PACKED, "bits need a `FileFormat`") };
        Self { name, context, setup: |verifier| verifier, dialect: || () }
    }
}

impl<I: InstructionSet, D: Dialect> RawCode<I, D> {
    /// Lists and assembles each file with the [`Dialect`] that `dialect` gives.
    #[must_use]
    pub fn dialect<E: Dialect>(self, dialect: fn() -> E) -> RawCode<I, E> {
        let Self { name, context, setup, .. } = self;
        RawCode { name, context, setup, dialect }
    }

    /// Lets `setup` add rules and options to the verifier of `check --deep`.
    #[must_use]
    pub fn verifier(self, setup: Setup<I>) -> Self {
        Self { setup, ..self }
    }

    /// Does what the process's arguments say. A [`Tool`] can have subcommands of yours too.
    pub fn main(self) -> ExitCode {
        let about = format!("Checks, lists, assembles and draws {} code", self.name);
        Tool(&[&self]).run(Command::new(self.name).about(about), |_| Ok(()))
    }

    fn run(&self, assembler: &Assembler, text: &[u8]) -> Result<Assembled> {
        Ok(assembler.assemble::<I>(text, self.context, &mut (self.dialect)())?)
    }

    fn decoder<'x>(&self, bytes: &'x [u8]) -> Decoder<'x, I::Op<'x>> {
        Decoder::new(Reader::new(bytes), (self.context)())
    }
}

impl<I: InstructionSet, D: Dialect> FileFormat for RawCode<I, D> {
    fn name(&self) -> &'static str {
        self.name
    }

    fn has_magic(&self, _: &[u8]) -> bool {
        true
    }

    fn add_flags(&self, subcommand: Command) -> Command {
        with_address_flags(with_common_flags(subcommand, I::SET.conventions), I::SET.conventions)
    }

    fn check(&self, bytes: &[u8], strict: bool) -> Result<String> {
        let code = if strict { self.decoder(bytes).strict() } else { self.decoder(bytes) };
        let mut count = 0;
        census::of_code(code, &mut |_, _| count += 1)?;
        Ok(counted(count, "instruction"))
    }

    fn verify(&self, bytes: &[u8]) -> Result<()> {
        Ok((self.setup)(Verifier::new(self.decoder(bytes))).run()?)
    }

    fn graphs(&self, bytes: &[u8], wanted: &dyn Fn(&str) -> bool) -> Result<Vec<Graph>> {
        let outlines = text::Listing::new().outline::<I>(
            Reader::new(bytes),
            self.context,
            &mut (self.dialect)(),
        )?;
        Ok(outlines.into_iter().filter(|it| wanted(&it.name)).map(Graph::of_outline).collect())
    }

    fn sets(&self) -> Vec<&'static Schema> {
        std::vec![I::SET]
    }

    fn reference(&self) -> Reference {
        Reference::of::<I>()
    }

    fn stats(&self, bytes: &[u8]) -> Result<Stats> {
        let mut stats = Stats::new(self.name);
        census::of_code(self.decoder(bytes), &mut |variant, is_unknown| {
            stats.see(variant, is_unknown)
        })?;
        Ok(stats)
    }

    fn list(&self, bytes: &[u8], options: &ListOptions<'_>, out: &mut dyn Write) -> Result<()> {
        let read = |assembler: &Assembler, text: &[u8]| self.run(assembler, text);
        let (style, mut text) =
            (with_symbols(listing_style(options), options.flags, read)?, String::new());
        let listed =
            style.write::<I>(Reader::new(bytes), self.context, &mut (self.dialect)(), &mut text);
        out.write_all(text.as_bytes())?;
        Ok(listed?)
    }

    fn assemble(&self, text: &[u8], _: &ArgMatches) -> Result<Vec<u8>> {
        Ok(self.run(&Assembler::new(), text)?.bytes)
    }

    fn __products(&self, path: &Path, text: &[u8], flags: &ArgMatches) -> Result<Products> {
        products(path, flags, |assembler| self.run(assembler, text))
    }

    /// Branches keep their numbers, so it refuses to change a size in code that has any.
    fn convert(&self, bytes: &[u8], _: &ArgMatches) -> Result<Vec<u8>> {
        let (mut code, mut encoder) =
            (self.decoder(bytes), Encoder::new(Buffer::new(), (self.context)()));
        let (mut branches, mut first_resized, mut start) = (Branches::new(I::SET), None, 0);
        while let Some(op) = code.next().transpose()? {
            encoder.push(&op)?;
            branches.add(&op, Place::new(start, code.position()));
            if encoder.buffer().position() != code.position() {
                first_resized.get_or_insert((start, op.variant()));
            }
            start = code.position();
        }
        if let Some((start, variant)) = first_resized
            && branches.all.iter().any(|branch| matches!(branch.to, Destination::Position(_)))
        {
            let message = "it would change its size, and move the code under the branches";
            let problem = Problem::new::<StreamOfSet<I>>(start, message);
            bail!(problem.in_instruction(variant));
        }
        Ok(encoder.into_bytes())
    }
}
