//! The checks of one run of instructions: that it decodes, and that control stays inside it.

use alloc::boxed::Box;
use alloc::format;
use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;
use core::mem::take;

use super::inspection::{Inspection, Site};
use super::{Problem, Rule};
use crate::error::Error;
use crate::reflect::flow::{Branch, Branches, Destination, for_each_placed};
use crate::set::{Decoder, Instruction};

impl Inspection {
    pub(super) fn code<'a, I: Instruction<'a>>(
        &mut self,
        decoder: Decoder<'a, I>,
        rules: &mut [Rule<'_, I>],
        open_end: bool,
    ) -> Extent {
        let (path, origin) = (Rc::<str>::from(self.path.text()), decoder.reader().emptied());
        let place = move |position| origin.place(Error::invalid(""), position);
        let problem = |position, message: &str| Problem::at(place(position), &path, message);
        let open_end = open_end || !I::SCHEMA.variants.iter().any(|each| each.terminator);
        let (starts, end) = (Vec::new(), decoder.position());
        let mut code = Extent { place: Box::new(place), starts, end, is_whole: true, open_end };
        let (mut branches, mut last) = (Branches::new(I::SCHEMA), None);
        let outer = (self.site.take(), take(&mut self.holder));
        let decoded = for_each_placed(decoder, |op, at| {
            for message in rules.iter_mut().filter_map(|rule| rule(op, at).err()) {
                self.problems.add(problem(at.start(), &message).in_instruction(op.variant()));
            }
            branches.add(op, at);
            if self.looks_at_operands {
                let place = place(at.start()).in_instruction(Some(op.variant()));
                self.site = Some(Site { place, path: Rc::clone(&path), operand: None });
                let Ok(()) = op.visit(self);
            }
            code.starts.push(at.start());
            (code.end, last) = (at.end(), Some((at.start(), op.variant())));
        });
        (self.site, self.holder) = outer;
        code.is_whole = decoded
            .map_err(|error| self.problems.add(Problem::at(error, &path, error.kind())))
            .is_ok();
        self.is_whole &= code.is_whole;

        for branch in &branches.all {
            if let Some(fault) = code.fault_of(branch, branches.landing(branch)) {
                let problem = problem(branch.from, &fault).in_instruction(branch.variant);
                self.problems.add(problem.in_operand(branch.field));
            }
        }
        if let Some((start, variant)) =
            last.filter(|(_, last)| !open_end && code.is_whole && !last.terminator)
        {
            self.problems.add(
                problem(start, "control runs off the end of the code").in_instruction(variant),
            );
        }
        code
    }

    /// What only code that is entered from outside must meet.
    pub(super) fn whole_code(&mut self, code: &Extent, entries: &[u64]) {
        for (entry, fault) in entries.iter().filter_map(|&at| Some((at, code.fault_at(at)?))) {
            self.problems.add(Problem::at(
                (code.place)(entry),
                "",
                format_args!("the entry point is {fault}"),
            ));
        }
        if code.starts.is_empty() && code.is_whole && !code.open_end {
            self.problems.add(Problem::at(
                (code.place)(code.end),
                "",
                "the code has no instruction",
            ));
        }
    }
}

/// The instructions that decoded.
pub(super) struct Extent {
    /// Places a problem at a position in the code.
    place: Box<dyn Fn(u64) -> Error>,
    starts: Vec<u64>,
    pub(super) end: u64,
    is_whole: bool,
    open_end: bool,
}

impl Extent {
    fn fault_of(&self, branch: &Branch, landing: Option<u64>) -> Option<String> {
        match (landing, branch.to) {
            (Some(at), _) => Some(format!("the target {at:#x} is {}", self.fault_at(at)?)),
            (None, Destination::Position(_)) => Some("the target is outside the code".into()),
            (None, Destination::Label((name, number))) => {
                self.is_whole.then(|| format!("no instruction defines {name} {number}"))
            }
        }
    }

    /// Why control cannot go to `position`.
    pub(super) fn fault_at(&self, position: u64) -> Option<String> {
        if position >= self.end {
            let may_be_right = !self.is_whole || self.open_end && position == self.end;
            return (!may_be_right).then(|| "past the last instruction".into());
        }
        let before = self.starts.get(..self.starts.binary_search(&position).err()?)?;
        Some(match before.last() {
            Some(&start) => format!("inside the instruction at {start:#x}"),
            None => "before the first instruction".into(),
        })
    }
}
