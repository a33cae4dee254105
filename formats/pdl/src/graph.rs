//! Post-order walks, of a region's blocks and of nested ops.

/// The nodes that `entry` reaches, each after its successors. These are tried in the order given.
///
/// `is_new` marks a node as seen, and tells whether it was not yet.
pub(crate) fn post_order<N: Copy, I: Iterator<Item = N>>(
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

/// Appends `root` and all inside it, each op after its `children` and those in the order given.
#[inline]
pub(crate) fn push_post_order<T: Copy>(
    root: T,
    ops: &mut Vec<T>,
    children: impl Fn(T, &mut Vec<T>),
) {
    let start = ops.len();
    children(root, ops);
    if ops.len() == start {
        return ops.push(root);
    }
    // Builds the reverse of the post-order, in which a parent precedes its children, and then flips
    // it.
    let mut pending = ops.split_off(start);
    ops.push(root);
    while let Some(op) = pending.pop() {
        ops.push(op);
        children(op, &mut pending);
    }
    ops[start..].reverse();
}
