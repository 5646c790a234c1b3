//! Profiles as PrefLib files.

use std::io::Write;

use itertools::Itertools;

use super::header::NAME_KEY;
use crate::Profile;

/// Writes a profile as a PrefLib file. A voter with several ballots is written as several voters.
pub fn write_preflib(profile: &Profile, title: &str, mut output: impl Write) -> std::io::Result<()> {
    let items = profile.items();
    let ballots = profile
        .ballots()
        .map(|ballot| (profile.multiplicities()[ballot.voter_group] * ballot.repeat_count, ballot.entries));
    let ballots = ballots.sorted_by(|(first, _), (second, _)| second.total_cmp(first)).collect_vec();
    let has_ties =
        ballots.iter().any(|(_, entries)| entries.iter().zip(0..).any(|(entry, index)| entry.level != index));
    let is_complete = ballots.iter().all(|(_, entries)| entries.len() == items.len());
    let join_lines = |text: &str| text.replace(['\n', '\r'], " ");

    writeln!(output, "# TITLE: {}", join_lines(title))?;
    writeln!(output, "# DATA TYPE: {}o{}", if has_ties { 't' } else { 's' }, if is_complete { 'c' } else { 'i' })?;
    writeln!(output, "# NUMBER ALTERNATIVES: {}", items.len())?;
    writeln!(output, "# NUMBER VOTERS: {}", ballots.iter().map(|(count, _)| count).sum::<f64>())?;
    writeln!(output, "# NUMBER UNIQUE ORDERS: {}", ballots.len())?;
    for (name, number) in items.iter().zip(1..) {
        writeln!(output, "# {NAME_KEY} {number}: {}", join_lines(name))?;
    }
    for (count, entries) in ballots {
        let groups = entries.chunk_by(|first, second| first.level == second.level);
        let order = groups.format_with(",", |group, write| match group {
            [entry] => write(&(entry.item + 1)),
            _ => write(&format_args!("{{{}}}", group.iter().map(|entry| entry.item + 1).format(","))),
        });
        writeln!(output, "{count}: {order}")?;
    }
    output.flush()
}
