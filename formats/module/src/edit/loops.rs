//! The locations in the hints on loops, which would keep all other debug information in the file.

use foldhash::HashMap;

use crate::metadata::LOCATION;
use crate::{AttachmentKind, GlobalId, IndexMap, Metadata, MetadataId, Module};

/// The second one names the loops that an access is in, up to LLVM 7.
const LOOP_KINDS: [&str; 2] = ["llvm.loop", "llvm.mem.parallel_loop_access"];

/// As in LLVM, each function gets its own copy of a loop's node. Once this many links have been
/// followed, the other functions share theirs, so that a file cannot multiply a large node.
const MOST_LINKS: usize = 1 << 22;

impl Module {
    pub(super) fn strip_loop_locations(&mut self) {
        let kinds = self.kinds_named(&LOOP_KINDS);
        let functions = self.definitions();
        let mut followed = 0;
        for (index, &function) in functions.iter().enumerate() {
            if followed > MOST_LINKS {
                self.strip_loops_of(&functions[index..], &kinds);
                break;
            }
            followed += self.strip_loops_of(&[function], &kinds);
        }
    }

    /// Tells how many links it has followed.
    fn strip_loops_of(&mut self, functions: &[GlobalId], kinds: &[AttachmentKind]) -> usize {
        let bodies = functions.iter().filter_map(|&id| self[id].body());
        let attachments = bodies.flat_map(|body| &body.attachments).map(|(_, it)| it);
        let roots = attachments.filter(|it| kinds.contains(&it.kind)).map(|it| it.node);
        let mut hints = Hints::reached_from(roots, &self.metadata);
        hints.find_changes(&self.metadata);
        let replacements = hints.copy_changed(&mut self.metadata);
        for &function in functions {
            let Some(body) = self[function].body_mut() else { continue };
            body.attachments.retain_mut(|(_, it)| match replacements.get(&it.node) {
                Some(new) if kinds.contains(&it.kind) => new.map(|new| it.node = new).is_some(),
                _ => true,
            });
        }
        hints.links
    }
}

/// The tuples under some loops' nodes, and what they hold. They can form cycles.
#[derive(Default)]
struct Hints {
    all: IndexMap<MetadataId, Hint>,
    links: usize,
}

#[derive(Default)]
struct Hint {
    /// The index of each tuple that holds it, once for each link.
    holders: Vec<usize>,
    /// How many of its fields stay, not counting links to itself.
    remaining: usize,
    /// Whether it is a location, or leads to one.
    changes: bool,
}

impl Hint {
    fn goes(&self) -> bool {
        self.changes && self.remaining == 0
    }
}

impl Hints {
    fn reached_from(roots: impl Iterator<Item = MetadataId>, metadata: &Metadata) -> Self {
        let mut this = Self { all: roots.map(|id| (id, Hint::default())).collect(), links: 0 };
        let mut index = 0;
        while let Some((&id, _)) = this.all.get_index(index) {
            for link in metadata.tuple_links(id).into_iter().flatten() {
                this.links += 1;
                this.all[index].remaining += usize::from(link != Some(id));
                if let Some(link) = link.filter(|&link| link != id) {
                    this.all.entry(link).or_default().holders.push(index);
                }
            }
            index += 1;
        }
        this
    }

    /// Works upwards from the locations. A tuple goes once all that it holds has gone.
    fn find_changes(&mut self, metadata: &Metadata) {
        let is_location = |id| metadata.node(id).is_some_and(|node| node.code == LOCATION);
        // A hint comes up once when it is found to change, and once more if it goes.
        let mut pending = Vec::new();
        for (index, (&id, hint)) in self.all.iter_mut().enumerate() {
            hint.changes = is_location(id);
            pending.extend(hint.changes.then_some((index, true)));
        }
        while let Some((index, goes)) = pending.pop() {
            for position in 0..self.all[index].holders.len() {
                let index = self.all[index].holders[position];
                let holder = &mut self.all[index];
                holder.remaining -= usize::from(goes);
                let is_news = !std::mem::replace(&mut holder.changes, true);
                if is_news || goes && holder.goes() {
                    pending.push((index, goes && holder.goes()));
                }
            }
        }
    }

    /// Adds the tuples without their locations. It gives the copy of each node that changes, or
    /// `None` for one that goes.
    fn copy_changed(&self, metadata: &mut Metadata) -> HashMap<MetadataId, Option<MetadataId>> {
        let changed = self.all.iter().filter(|(_, hint)| hint.changes);
        let mut new_ids = (metadata.len()..).map(MetadataId::at);
        let mut new_id = |hint: &Hint| if hint.goes() { None } else { new_ids.next() };
        let copies: HashMap<_, _> = changed.clone().map(|(&id, it)| (id, new_id(it))).collect();
        for (&id, _) in changed.filter(|(_, hint)| !hint.goes()) {
            let new_link = |link: Option<MetadataId>| match link.and_then(|it| copies.get(&it)) {
                Some(copy) => copy.map(Some),
                None => Some(link),
            };
            let links = metadata.tuple_links(id).into_iter().flatten();
            let links: Vec<_> = links.filter_map(new_link).collect();
            match metadata.node(id).is_some_and(|node| node.is_distinct()) {
                true => metadata.distinct_tuple(&links),
                false => metadata.tuple(&links),
            };
        }
        copies
    }
}
