//! Finds which constants can become variables. Only a compiler can tell, so the search limits its trial compiles.

use std::collections::VecDeque;

/// Returns, in ascending order, a subset of the candidates in `groups` that satisfies `is_valid`. It tries all of them,
/// then each group, then the halves of each invalid group. The last two steps make at most `remaining_trials` calls.
pub(in crate::shader) fn find_largest_valid_subset(
    groups: &[&[usize]],
    mut remaining_trials: usize,
    is_valid: impl Fn(&[usize]) -> bool,
) -> Vec<usize> {
    let merge_sorted = |first: &[usize], second: &[usize]| {
        let mut merged = [first, second].concat();
        merged.sort_unstable();
        merged
    };
    let candidates = merge_sorted(&[], &groups.concat());
    let mut groups: VecDeque<_> = groups.iter().copied().filter(|group| !group.is_empty()).collect();
    if groups.len() > 1 && is_valid(&candidates) {
        return candidates;
    }
    let mut accepted = Vec::new();
    while let Some(group) = groups.pop_front().filter(|_| remaining_trials > 0) {
        remaining_trials -= 1;
        let subset = merge_sorted(&accepted, group);
        if is_valid(&subset) {
            accepted = subset;
        } else if group.len() > 1 {
            groups.extend(<[_; 2]>::from(group.split_at(group.len() / 2)));
        }
    }
    accepted
}
