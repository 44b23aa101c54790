//! Aligns two lists by their longest common subsequence.

/// One item of either list, by its index there.
#[derive(Clone, Copy)]
pub(super) enum Step {
    Both(usize, usize),
    Old(usize),
    New(usize),
}

/// Every item of both lists in order, with those in common taken once. Its table has a cell for each pair.
pub(super) fn align<T>(old: &[T], new: &[T], is_same: impl Fn(&T, &T) -> bool) -> Vec<Step> {
    let mut common = vec![vec![0_u32; new.len() + 1]; old.len() + 1];
    for left in (0..old.len()).rev() {
        for right in (0..new.len()).rev() {
            common[left][right] = match is_same(&old[left], &new[right]) {
                true => common[left + 1][right + 1] + 1,
                false => common[left + 1][right].max(common[left][right + 1]),
            };
        }
    }
    let (mut steps, mut left, mut right) = (Vec::new(), 0, 0);
    while left < old.len() && right < new.len() {
        if is_same(&old[left], &new[right]) {
            steps.push(Step::Both(left, right));
            (left, right) = (left + 1, right + 1);
        } else if common[left + 1][right] >= common[left][right + 1] {
            steps.push(Step::Old(left));
            left += 1;
        } else {
            steps.push(Step::New(right));
            right += 1;
        }
    }
    steps.extend((left..old.len()).map(Step::Old).chain((right..new.len()).map(Step::New)));
    steps
}
