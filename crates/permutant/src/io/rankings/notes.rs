//! Notes on what was skipped in one problem's input, and on what its ballots cannot order.

use itertools::Itertools;
use petgraph::unionfind::UnionFind;

use crate::runtime::message::{format_count, quote_list};
use crate::{Profile, Unranked};

const MAX_QUOTED_MARK_COUNT: usize = 8;

/// Counts of irregular ballots and marks, weighted by their voters.
#[derive(Default)]
pub(super) struct Irregularities {
    pub tied_ballot_count: f64,
    pub blank_ballot_count: f64,
    pub truncated_ballot_count: f64,
    pub repeated_mark_count: f64,
    /// Values among ranks that mean "not ranked".
    pub unranked_code_count: f64,
    pub unplayed_game_count: f64,
    pub self_game_count: f64,
    /// Rows with an empty cell in the voter column.
    pub anonymous_row_count: f64,
    skipped_mark_count: f64,
    skipped_spellings: Vec<String>,
}

impl Irregularities {
    #[inline]
    pub fn skip_marks(&mut self, text: &str, count: f64) {
        self.skipped_mark_count += count;
        let spellings = &mut self.skipped_spellings;
        if count > 0.0 && spellings.len() < MAX_QUOTED_MARK_COUNT && !spellings.iter().any(|known| known == text) {
            spellings.push(text.into());
        }
    }

    pub fn to_notes(&self) -> Vec<String> {
        let skipped = format!(" naming no item: {}.", quote_list(&self.skipped_spellings));
        let templates = [
            ("Ties on ", self.tied_ballot_count, "ballot", " were kept: neither tied item is ahead."),
            ("Dropped ", self.repeated_mark_count, "repeated mark", ": an item keeps its best rank on a ballot."),
            ("Skipped ", self.skipped_mark_count, "mark", &skipped),
            ("Read ", self.unranked_code_count, "mark", " among the ranks, such as 0, -99 or DNF, as blank."),
            ("Counted ", self.blank_ballot_count, "blank ballot", " among the voters."),
            ("Truncated ", self.truncated_ballot_count, "ballot", " to `--depth`."),
            ("Skipped ", self.unplayed_game_count, "game", " without an outcome."),
            ("Ignored the outcome of ", self.self_game_count, "game", " of an item against itself."),
            ("Counted ", self.anonymous_row_count, "row", " without a voter as one voter each."),
        ];
        let templates = templates.into_iter().filter(|&(_, count, ..)| count > 0.0);
        templates.map(|(prefix, count, noun, suffix)| [prefix, &format_count(count, noun), suffix].concat()).collect()
    }
}

/// Notes on the items that no ballot lists, and on the components that no ballot connects.
pub(super) fn describe_connectivity(profile: &Profile) -> Vec<String> {
    let items = profile.items();
    let is_unseen = profile.unranked() == Unranked::Unseen;
    let mut is_listed = vec![false; items.len()];
    let mut components = UnionFind::new(items.len());
    let mut unlisted_count = items.len();
    let mut missing_link_count = if is_unseen { items.len() - 1 } else { 0 };
    for entries in profile.ballots().map(|ballot| ballot.entries) {
        for entry in entries {
            unlisted_count -= usize::from(!std::mem::replace(&mut is_listed[entry.item as usize], true));
            missing_link_count -= usize::from(is_unseen && components.union(entries[0].item, entry.item));
        }
        if unlisted_count + missing_link_count == 0 {
            return vec![];
        }
    }
    let (listed, unlisted): (Vec<_>, Vec<_>) = (0..items.len()).partition(|&item| is_listed[item]);
    let mut notes = vec![];
    if !unlisted.is_empty() {
        notes.push(format!("Nobody ranked {}.", quote_list(unlisted.iter().map(|&item| &items[item]))));
    }
    let representatives = listed.into_iter().unique_by(|&item| components.find_mut(item as u32)).collect_vec();
    if is_unseen && representatives.len() > 1 {
        notes.push(format!(
            "The items fall into {} groups that no ballot connects, so the data cannot order one group against \
             another. One item of each: {}.",
            representatives.len(),
            quote_list(representatives.iter().map(|&item| &items[item]))
        ));
    }
    notes
}
