//! Small sets, held as the bits of a number.

/// The members of `set`, in ascending order.
#[inline(always)]
pub fn members(mut set: usize) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let member = set.lowest_one()?;
        set &= set - 1;
        Some(member as usize)
    })
}

/// The subsets of `set`, in ascending order. So the `k`th is `k` with its bits spread over those of `set`.
#[inline(always)]
pub fn subsets(set: usize) -> impl Iterator<Item = usize> + Clone {
    std::iter::successors(Some(0), move |&subset: &usize| (subset != set).then(|| subset.wrapping_sub(set) & set))
}

/// The place of `subset` among the [`subsets`] of `set`.
pub fn index_among_subsets(subset: usize, set: usize) -> usize {
    members(set).enumerate().map(|(place, member)| (subset >> member & 1) << place).sum()
}

#[cfg(test)]
mod tests {
    use itertools::assert_equal;

    use super::*;

    #[test]
    fn sets_are_listed_as_a_plain_search_finds_them() {
        for set in 0..256 {
            assert_equal(members(set), (0..8).filter(|bit| set >> bit & 1 == 1));
            assert_equal(subsets(set), (0..256).filter(|subset| subset & !set == 0));
            assert_equal(subsets(set).map(|subset| index_among_subsets(subset, set)), 0..1 << set.count_ones());
        }
    }
}
