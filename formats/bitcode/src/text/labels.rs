//! The ids of a listing are labels: a reference follows its line, wherever an edit has moved that.
//!
//! A forward reference is first assembled with a guess. If one turns out wrong, the listing is
//! assembled again with what has been learnt.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::ops::Range;

use crate::positions::{Run, Space};

/// An id as the listing spells it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Label {
    pub(super) space: Space,
    pub(super) number: u32,
}

pub(super) fn prefix(space: Space) -> &'static str {
    match space {
        Space::Value => "%",
        Space::Type => "t",
        Space::Metadata => "!",
        Space::Block => "bb",
        _ => "#",
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let noun = match self.space {
            Space::Value | Space::Type | Space::Metadata | Space::Block => "",
            Space::Instruction => "instruction ",
            Space::AttributeList => "attribute list ",
            Space::Section => "section ",
            Space::Collector => "collector ",
            Space::Comdat => "comdat ",
            Space::BundleTag => "bundle tag ",
            Space::Location => "location ",
            Space::SyncScope => "scope ",
        };
        write!(f, "{noun}{}{}", prefix(self.space), self.number)
    }
}

/// A map from labels to positions. Consecutive labels share one entry, under the first of them.
#[derive(Debug, Default)]
struct Runs(BTreeMap<u32, Range<u32>>);

impl Runs {
    #[inline]
    fn get(&self, key: u32) -> Option<u32> {
        let (first, positions) = self.0.range(..=key).next_back()?;
        positions.start.checked_add(key - first).filter(|position| *position < positions.end)
    }

    /// The last of the keys from `key` on that `run` would take, and that has another position.
    fn clash(&self, key: u32, run: Run) -> Option<u32> {
        let (&first, _) = self.0.range(..=key.saturating_add(run.count - 1)).next_back()?;
        let shared = first.max(key);
        self.get(shared).filter(|&it| it != run.first + (shared - key)).map(|_| shared)
    }

    fn insert(&mut self, key: u32, run: Run) {
        let end = run.first + run.count;
        match self.0.range_mut(..=key).next_back() {
            Some((first, last)) if last.end == run.first && key - first == last.len() as u32 => {
                last.end = end;
            }
            _ => drop(self.0.insert(key, run.first..end)),
        }
    }
}

/// The lines of one space.
#[derive(Debug, Default)]
struct Lines {
    labelled: Runs,
    /// A line with no label goes by its position, unless another line has that as its label.
    unlabelled: Runs,
}

/// A module or a function.
#[derive(Debug, Default)]
struct Scope {
    /// Where it starts in the text.
    start: usize,
    spaces: [Lines; Space::COUNT],
    guesses: Vec<Guess>,
}

/// A reference to a label that no earlier line has.
#[derive(Debug)]
struct Guess {
    key: Key,
    position: u32,
    span: Range<usize>,
}

/// A label, the start of the scope that uses it, and for `blockaddress` the block's function.
type Key = (Label, usize, Option<u32>);

/// What the earlier passes over the text have found out.
#[derive(Debug, Default)]
pub(super) struct Learnt {
    positions: HashMap<Key, u32>,
    /// Whether any line is not at the position that its label says.
    pub(super) has_moved: bool,
    /// Whether this pass has added to it, and so must be done again.
    pub(super) has_grown: bool,
}

#[derive(Debug)]
pub(super) struct Labels<'l> {
    pub(super) learnt: &'l mut Learnt,
    /// Version 1 does not label all that is referred to, so none of its lines may move.
    renumbers: bool,
    module: Scope,
    function: Option<Scope>,
    /// The blocks of each function that has ended.
    blocks: HashMap<u32, Lines>,
    /// Whether a line of the open module has moved.
    pub(super) has_moved: bool,
    /// The references of the open module to labels that no line has.
    pub(super) lost: Vec<(Label, Range<usize>)>,
}

impl<'l> Labels<'l> {
    pub(super) fn new(learnt: &'l mut Learnt, renumbers: bool) -> Self {
        let (module, blocks, lost) = Default::default();
        Self { learnt, renumbers, module, function: None, blocks, has_moved: false, lost }
    }

    pub(super) fn enter_module(&mut self, start: usize) {
        self.module = Scope { start, ..Scope::default() };
        (self.function, self.blocks, self.has_moved) = (None, HashMap::new(), false);
        self.lost.clear();
    }

    pub(super) fn enter_function(&mut self, start: usize) {
        self.function = Some(Scope { start, ..Scope::default() });
    }

    pub(super) fn leave_function(&mut self, function: Option<u32>) {
        let guesses = self.function.as_mut().map(|scope| std::mem::take(&mut scope.guesses));
        guesses.into_iter().flatten().for_each(|guess| self.settle(guess));
        if let (Some(mut scope), Some(function)) = (self.function.take(), function) {
            self.blocks.insert(function, std::mem::take(&mut scope.spaces[Space::Block as usize]));
        }
    }

    pub(super) fn leave_module(&mut self) {
        std::mem::take(&mut self.module.guesses).into_iter().for_each(|guess| self.settle(guess));
    }

    #[inline]
    fn lines(&self, space: Space) -> impl Iterator<Item = &Lines> + Clone {
        self.function.iter().chain([&self.module]).map(move |scope| &scope.spaces[space as usize])
    }

    /// Notes what a line defines, and the number of its label if it has one.
    pub(super) fn define(&mut self, run: Run, number: Option<u32>) -> Result<(), String> {
        let label = |number| Label { space: run.space, number };
        if let Some(number) = number {
            if number != run.first && !self.renumbers {
                return Err(format!(
                    "this line defines {}; a listing of version 1 cannot be renumbered, so \
                     list the file again and edit that",
                    label(run.first)
                ));
            }
            let clash = self.lines(run.space).find_map(|it| it.labelled.clash(number, run));
            if let Some(taken) = clash.map(label) {
                return Err(format!("an earlier line has {taken} too; give one a free id"));
            }
            if number != run.first {
                self.has_moved = true;
                self.learnt.has_grown |= !std::mem::replace(&mut self.learnt.has_moved, true);
            }
        }
        let scope = self.function.as_mut().unwrap_or(&mut self.module);
        let lines = &mut scope.spaces[run.space as usize];
        match number {
            Some(number) => lines.labelled.insert(number, run),
            // Only the instructions that are referred to have labels, so no other may step in.
            None if run.space == Space::Instruction && self.renumbers => {}
            None => lines.unlabelled.insert(run.first, run),
        }
        Ok(())
    }

    /// The position of an earlier line with this label.
    #[inline]
    pub(super) fn earlier(&self, label: Label) -> Option<u32> {
        self.lines(label.space).find_map(|lines| lines.labelled.get(label.number))
    }

    /// The position of `label`. If that is not known yet, it is taken to be `guess`.
    #[inline]
    pub(super) fn position(&mut self, label: Label, guess: u32, span: Range<usize>) -> u32 {
        self.earlier(label).unwrap_or_else(|| self.guess(label, None, guess, span))
    }

    /// The position that an earlier pass has found for `label`, or else `guess`. It is checked when
    /// its scope ends, which for a block of a named `function` is the module.
    pub(super) fn guess(
        &mut self,
        label: Label,
        function: Option<u32>,
        guess: u32,
        span: Range<usize>,
    ) -> u32 {
        let local = self.function.as_mut().filter(|_| function.is_none());
        let scope = local.unwrap_or(&mut self.module);
        let key = (label, scope.start, function);
        let position = self.learnt.positions.get(&key).copied().unwrap_or(guess);
        scope.guesses.push(Guess { key, position, span });
        position
    }

    /// A value from `start` on in the text that no earlier line defines.
    pub(super) fn undefined_value_after(&self, start: usize) -> Option<Label> {
        let guesses = self.function.as_ref()?.guesses.iter().rev();
        let mut labels = guesses.take_while(|it| it.span.start >= start).map(|it| it.key.0);
        labels.find(|label| {
            let mut lines = self.lines(Space::Value);
            label.space == Space::Value && lines.all(|it| it.unlabelled.get(label.number).is_none())
        })
    }

    fn settle(&mut self, Guess { key, position, span }: Guess) {
        let (label, _, function) = key;
        let found = match function {
            Some(function) => find(self.blocks.get(&function).into_iter(), label),
            None => find(self.lines(label.space), label),
        };
        match found {
            Some(found) if found == position => {}
            Some(found) => {
                self.learnt.positions.insert(key, found);
                self.learnt.has_grown = true;
            }
            None => self.lost.push((label, span)),
        }
    }
}

fn find<'s>(mut lines: impl Iterator<Item = &'s Lines> + Clone, label: Label) -> Option<u32> {
    let labelled = lines.clone().find_map(|it| it.labelled.get(label.number));
    labelled.or_else(|| lines.find_map(|it| it.unlabelled.get(label.number)))
}
