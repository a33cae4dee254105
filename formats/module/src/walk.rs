//! Depth-first order without recursion.

/// Gives each node of a graph once, after the nodes that it refers to.
#[derive(Debug, Default)]
pub(crate) struct Walk {
    states: Vec<State>,
    /// Each node with whether its children are on the stack or done.
    stack: Vec<(usize, bool)>,
    /// Whether a node was found to refer to itself. That reference is passed over.
    pub(crate) found_cycle: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum State {
    New,
    Open,
    Done,
}

impl Walk {
    #[inline]
    pub(crate) fn start(&mut self, root: usize) {
        self.stack.push((root, false));
    }

    #[inline]
    pub(crate) fn next<I>(&mut self, mut children: impl FnMut(usize) -> I) -> Option<usize>
    where
        I: IntoIterator<Item = usize>,
    {
        loop {
            let (node, is_expanded) = self.stack.pop()?;
            if node >= self.states.len() {
                self.states.resize(node + 1, State::New);
            }
            match self.states[node] {
                State::New => {
                    self.states[node] = State::Open;
                    self.stack.push((node, true));
                    self.stack.extend(children(node).into_iter().map(|child| (child, false)));
                }
                State::Open if is_expanded => {
                    self.states[node] = State::Done;
                    return Some(node);
                }
                State::Open => self.found_cycle = true,
                State::Done => {}
            }
        }
    }
}
