//! The depth-first order of any graph.

use alloc::vec::Vec;

/// The nodes that `entry` reaches, each after its successors. These are tried in the order given.
///
/// `is_new` marks a node as seen, and tells whether it was not yet.
///
/// ```
/// let (edges, mut seen) = ([vec![1, 2], vec![2], vec![0]], std::collections::HashSet::new());
/// let order = opcodec::graph::post_order(0, |at| edges[at].iter().copied(), |at| seen.insert(at));
/// assert_eq!(order, [2, 1, 0]);
/// ```
pub fn post_order<N: Copy, I: Iterator<Item = N>>(
    entry: N,
    successors: impl Fn(N) -> I,
    mut is_new: impl FnMut(N) -> bool,
) -> Vec<N> {
    let (mut order, mut path) = (Vec::new(), Vec::new());
    if is_new(entry) {
        path.push((entry, successors(entry)));
    }
    while let Some((node, untried)) = path.last_mut() {
        match untried.find(|&next| is_new(next)) {
            Some(next) => path.push((next, successors(next))),
            None => {
                order.push(*node);
                path.pop();
            }
        }
    }
    order
}
