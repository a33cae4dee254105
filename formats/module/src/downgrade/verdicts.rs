//! Decides what may be dropped, and gathers the refusals of a module.

use foldhash::HashSet;

use super::hints;
use crate::error::{Error, ErrorKind, Result, refusal};
use crate::release::{Feature, Release, Sort};
use crate::{Dropped, IndexMap, Name};

pub(super) struct Verdicts<'a> {
    pub(super) release: Release,
    /// The names of what the user lets go, although it is no hint.
    allowed: &'a [&'a str],
    /// The labels of what was dropped on those grounds.
    waived: HashSet<String>,
    /// Each cause once, at the first place that has it.
    refusals: IndexMap<String, Error>,
}

impl<'a> Verdicts<'a> {
    pub(super) fn new(release: Release, allowed: &'a [&'a str]) -> Self {
        Self { release, allowed, waived: HashSet::default(), refusals: IndexMap::default() }
    }

    #[inline]
    pub(super) fn lacks(&self, feature: Feature) -> bool {
        self.release.lacks(feature)
    }

    /// The label to count a thing under, if it is a hint or the user lets it go.
    pub(super) fn may_drop(&mut self, sort: Sort, name: &str, value: &str) -> Result<String> {
        let label = sort.label(name);
        let with_value = format!("{label}={value}");
        match (hints::reason(&label), hints::reason(&with_value)) {
            (Some(_), None) => return Ok(label),
            (general, special @ Some(_)) => {
                return Ok(if general == special { label } else { with_value });
            }
            (None, None) => {}
        }
        let flag = hints::tool_flag(&with_value).or_else(|| hints::tool_flag(&label));
        match flag {
            Some(flag) => self.needs_flag(&label, name, &flag.replace("{}", value))?,
            None => super::lacks!(!self.allows(name), "{label}")?,
        }
        self.waived.insert(label.clone());
        Ok(label)
    }

    /// A refusal shows the name of metadata with its `!`, so the user may give that too.
    pub(super) fn allows(&self, name: &str) -> bool {
        self.allowed.iter().any(|allowed| allowed.trim_start_matches('!') == name)
    }

    /// Refuses `feature`, and tells how to go on, unless the user has allowed `name`.
    pub(super) fn needs_flag(&self, feature: &str, name: &str, advice: &str) -> Result {
        if self.allows(name) {
            return Ok(());
        }
        let quote = if name.contains(' ') { "'" } else { "" };
        Err(refusal!(
            "has no {feature}; to go on, {advice}, and convert with \
             --allow-drop {quote}{name}{quote} (in Rust, Module::write_allowing)"
        ))
    }

    /// Keeps a refusal for the end. Any other error ends the work, unless an earlier refusal may
    /// have caused it.
    pub(super) fn record(&mut self, outcome: Result) -> Result {
        let Err(error) = outcome else { return Ok(()) };
        if error.kind() != ErrorKind::Unsupported {
            return if self.has_refusals() { Ok(()) } else { Err(error) };
        }
        self.refusals.entry(error.cause()).or_insert(error);
        Ok(())
    }

    /// As [`record`](Self::record), for what concerns one global.
    pub(super) fn record_in(&mut self, global: &Name, outcome: Result) -> Result {
        self.record(outcome.map_err(|error| error.in_global(global.clone())))
    }

    pub(super) fn has_refusals(&self) -> bool {
        !self.refusals.is_empty()
    }

    /// All the refusals, as one error. Whatever any stage has dropped must be on the list.
    pub(super) fn finish(mut self, dropped: &Dropped) -> Result {
        for (label, _) in dropped.iter() {
            let is_proven = hints::reason(label).is_some() || self.waived.contains(label);
            self.record(super::lacks!(!is_proven && !self.allows(label), "{label}"))?;
        }
        Error::join(self.refusals.into_values().collect()).map_or(Ok(()), Err)
    }
}
