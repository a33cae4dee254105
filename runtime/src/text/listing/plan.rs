//! The wording of the lines whose units depend on other lines.
//!
//! Each line can be right by itself and the whole wrong: branches that are long only because others are
//! long would all shrink at once. So the assembler lays the lines out first, and those that move get a mark.

use alloc::vec::Vec;

use super::lister::Lister;
use super::survey::{Code, Part, Survey};
use super::wording::{Reassembly, Wording};
use crate::builder::with_labels;
use crate::operand::{AnyTarget, Label, Place};
use crate::reflect::Recorder;
use crate::schema::Schema;
use crate::set::InstructionSet;
use crate::text::Dialect;

/// The layouts after which every line that can have another size gets a mark.
const CAREFUL_ROUNDS: usize = 4;
/// Up to this many lines are not worth keeping for their repeats.
const FEW_LINES: usize = 8;

/// The start of an instruction, and its wording unless it is listed as units.
pub(super) type Plan = Vec<(u64, Option<Wording>)>;

/// A line that a layout starts in another size: its item, and its index in the plan.
struct Elastic {
    item: usize,
    line: usize,
    size: u64,
}

impl<D: Dialect> Lister<'_, D> {
    /// The plan of the lines with targets, or in a set that is not rigid, of all. With none, the labels
    /// cannot give this code.
    #[inline(never)]
    pub(super) fn plan<I: InstructionSet>(
        &mut self,
        code: Code<'_, I>,
        context: &dyn Fn() -> I::Start,
        survey: &Survey,
        is_rigid: bool,
    ) -> Option<Plan> {
        let starts =
            self.start_rehearsal(survey, code.position(), Some(I::SET).filter(|_| is_rigid));
        let (mut plan, mut elastic, mut item) = (Plan::new(), Vec::new(), 0);
        let (mut aimed, mut reassembly) =
            (survey.aimed.iter().peekable(), Reassembly::<I>::new(context(), code.position()));
        let walked = survey.for_each_part::<I>(code, context(), |part| {
            let (Part::Op(_, units, _) | Part::Data(units, _)) = part;
            let at = Place::new(units.position(), units.position() + units.remaining());
            match part {
                Part::Op(op, ..) if aimed.next_if(|it| **it == at).is_some() || !is_rigid => {
                    (self.at, reassembly.position) = (at, at.start());
                    let wording = self.plan_line::<I>(op, units, &starts, &mut reassembly);
                    if wording.is_some()
                        && self.rehearsal.starts_elsewhere::<I>(at, &reassembly.context)
                    {
                        elastic.push(Elastic { item, line: plan.len(), size: at.size() });
                    }
                    plan.push((at.start(), wording));
                    reassembly.pass(op, 0);
                }
                _ if let Some(&[start, end]) = starts.get(item..=item + 1)
                    && end == at.end() =>
                {
                    self.rehearsal
                        .add_units(code.at(start).unwrap_or(code).split(end - start)?, false);
                }
                _ => return Ok(()),
            }
            item += 1;
            Ok(())
        });
        (walked.is_err()
            || elastic.is_empty()
            || self.mark_sizes::<I>(context, &starts, &elastic, &mut plan))
        .then_some(plan)
    }

    /// Gives the rehearsal the names, and tells where its items start. In a rigid set the lines between
    /// labels and targets are one item.
    fn start_rehearsal(
        &mut self,
        survey: &Survey,
        origin: u64,
        rigid_set: Option<&'static Schema>,
    ) -> Vec<u64> {
        let is_rigid = rigid_set.is_some();
        let mut starts = if is_rigid { Vec::new() } else { survey.starts.clone() };
        if is_rigid {
            let ends = [origin].into_iter().chain(survey.starts.last().copied());
            starts.extend(
                ends.chain(survey.aimed.iter().flat_map(|at| [at.start(), at.end()]))
                    .chain(self.aiming.labels.keys().copied()),
            );
            starts.sort();
            starts.dedup();
        }
        self.rehearsal.restart(self.conventions, origin, is_rigid);
        rigid_set
            .filter(|_| survey.aimed.len() > FEW_LINES)
            .inspect(|set| self.rehearsal.keep_lines(set));
        for (position, names) in self.aiming.labels.iter() {
            names.first().inspect(|name| {
                self.rehearsal.add_label(name, starts.partition_point(|it| it < position))
            });
        }
        for (&value, names) in self.aiming.constants.iter() {
            names.first().inspect(|name| self.rehearsal.add_constant(name, value));
        }
        starts
    }

    /// Finds the wording of `op`, and adds that to the rehearsal.
    fn plan_line<I: InstructionSet>(
        &mut self,
        op: &I::Op<'_>,
        units: Code<'_, I>,
        starts: &[u64],
        reassembly: &mut Reassembly<I>,
    ) -> Option<Wording> {
        let wording = self.find_wording::<I>(op, units, starts, reassembly);
        match wording {
            None => self.rehearsal.add_units(units, true),
            Some(Wording { has_body: true, .. }) => {
                let label = |target: AnyTarget, at| {
                    let named = target.resolve(at).filter(|it| self.aiming.labels.contains_key(it));
                    let item = named.and_then(|position| starts.binary_search(&position).ok());
                    Ok(item.map(|item| Label { builder: 0, index: self.rehearsal.new_label(item) }))
                };
                let recording = with_labels(op, self.at, label).ok().flatten();
                self.rehearsal
                    .add_recording(I::SET, &recording.unwrap_or_else(|| Recorder::of(op)));
            }
            Some(_) => {}
        }
        wording
    }

    /// Marks lines with their sizes until the layout has these `starts`, and says whether it then does.
    fn mark_sizes<I: InstructionSet>(
        &mut self,
        context: &dyn Fn() -> I::Start,
        starts: &[u64],
        elastic: &[Elastic],
        plan: &mut Plan,
    ) -> bool {
        for round in 0..=CAREFUL_ROUNDS + 1 {
            let places = self.rehearsal.lay_out::<I>(context);
            if places
                .as_ref()
                .is_some_and(|places| places.iter().map(|it| it.start()).eq(starts.iter().copied()))
            {
                return true;
            }
            let places = places.filter(|_| round < CAREFUL_ROUNDS).unwrap_or_default();
            for &Elastic { item, line, size } in elastic
                .iter()
                .filter(|it| places.get(it.item).is_none_or(|at| at.size() != it.size))
            {
                self.rehearsal.pin(item, size);
                plan.get_mut(line)
                    .and_then(|(_, wording)| wording.as_mut())
                    .into_iter()
                    .for_each(|it| it.size = true);
            }
        }
        false
    }
}
