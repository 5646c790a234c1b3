//! The words by which columns are recognised. A key is a header as [`normalize_header`] returns it.

use foldhash::HashMap;
use itertools::Itertools;

use crate::io::words::{contains_word, is_one_of, normalize_header};

/// Those who compare.
pub(super) const JUDGES: &str = "voter|judge|assessor|reviewer|worker|rater|annotator";
/// Others whose rows make a ballot.
pub(super) const RESPONDENTS: &str = "respondent|participant|user|ballot|response|benchmark|task|dataset|criterion";
/// The test cases of an evaluation.
pub(super) const SAMPLES: &str = "example|sample|question|problem|prompt|instance|query|qid|topic|test case|case";
/// Events whose results are ballots, and those who take part in them.
pub(super) const CONTESTS: &str = "race|event|heat|stage|contest|competition|tournament|game|match";
pub(super) const ENTRANTS: &str = "driver|rider|runner|horse|athlete|player|competitor|contestant|entrant|system";
pub(super) const ITEMS: &str =
    "item|candidate|alternative|option|model|paper|proposal|submission|product|document|doc|docno|docid";
pub(super) const RANKS: &str = "rank|ranking|position|pos|place|placing|finish|finishing position|order|preference";
pub(super) const SCORES: &str = "score|rating|grade|points|stars|value";
/// Scores of one sample in an evaluation.
pub(super) const METRICS: &str =
    "pass|pass 1|pass at 1|passed|correct|is correct|accuracy|acc|reward|success|resolved|solved|em|exact match|f 1";
pub(super) const OUTCOMES: &str =
    "winner|outcome|result|preferred|preference|choice|chosen|label|vote|verdict|ftr|res|wl|w l";
/// The words by which the names of two contestants' columns differ.
pub(super) const SIDES: &str = "a/b|1/2|x/y|i/j|one/two|left/right|first/second|home/away|home/visitor|host/guest|\
    white/black|red/blue|team/opponent|team/opp|player/opponent|model/opponent|\
    engine/opponent|model/baseline";
/// The same, where the first has won.
pub(super) const WINNER_LOSER: &str = "winner/loser|winning/losing|top/bottom|better/worse|chosen/rejected|\
    chosen/not chosen|chosen/unchosen|preferred/not preferred|preferred/dispreferred|\
    preferred/rejected|selected/not selected";
const COUNTS: &str = "count|counts|frequency|freq|n|weight|total|voters|votes|ballots|respondents|wins|times|\
    quantity|qty|cnt";
/// What survey tools and election offices export beside the answers.
const METADATA: &str = "|id|index|no|nr|number|row|unnamed 0|name|first name|last name|username|email|email address|\
    timestamp|tstamp|date|time|start date|end date|recorded date|start time|completion time|last modified time|\
    status|response type|response set|progress|finished|duration|duration in seconds|ipaddress|ip address|\
    location latitude|location longitude|location accuracy|external reference|external data reference|\
    distribution channel|user language|collector id|recipient first name|recipient last name|recipient email|\
    total points|quiz feedback|cast vote record|cvr number|precinct|ward|ballot style|student|employee|person|age|\
    gender|last page|lastpage|submitdate|startlanguage|startdate|datestamp|seed|comment|comments|note|notes|remarks";
const POSITION_NOUNS: &str = "choice|rank|ranked|ranking|preference|pref|place|pick|position|favorite|favourite";
pub(super) const ORDINALS: &str = "first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth|eleventh|twelfth";
/// At most so many pairs of columns are considered.
const MAX_PAIR_COUNT: usize = 64;

/// Whether `key` is one of the `|`-separated `names`, perhaps followed by `id`, `name` or the like.
pub(super) fn is_named(key: &str, names: &str) -> bool {
    let stem = key.rsplit_once(' ').filter(|(_, last)| is_one_of(last, "id|idx|index|name|no|number|code"));
    is_one_of(key, names) || stem.is_some_and(|(stem, _)| is_one_of(stem, names))
}

/// Whether `key` names a number of voters, as `num votes` does and `token count` does not.
pub(super) fn is_count_name(key: &str) -> bool {
    let mut words = key.split(' ').filter(|word| !is_one_of(word, "number|num|no|of|voter|vote|ballot")).peekable();
    words.peek().is_some() && words.all(|word| is_one_of(word, COUNTS))
}

/// Whether `key` names an election office's record of irregular marks.
pub(super) fn is_audit_column(key: &str) -> bool {
    contains_word(key, "overvote|overvotes|overvoted|undervote|undervotes|undervoted")
        || ["over vote", "under vote", "skipped rank", "ranks used", "num ranked"]
            .iter()
            .any(|words| key.contains(words))
}

/// Whether a column describes its row, and so holds neither ranks nor scores.
pub(super) fn is_metadata(key: &str) -> bool {
    is_one_of(key, METADATA)
        || is_named(key, JUDGES)
        || is_named(key, RESPONDENTS)
        || is_audit_column(key)
        || key.ends_with(" id")
        || key.contains("display order")
}

/// Whether `cell` is a known name of a column.
pub(super) fn is_column_name(cell: &str) -> bool {
    let key = normalize_header(cell);
    let is_known = [ITEMS, RANKS, SCORES, OUTCOMES, "loser"].iter().any(|names| is_named(&key, names));
    !key.is_empty() && (is_known || is_count_name(&key) || is_metadata(&key) || !find_positions(&key).is_empty())
}

/// A position that a key mentions, such as `2 nd choice`, `choice 2` or `second`.
#[derive(Clone, Copy)]
pub(super) struct PositionMention {
    pub position: u32,
    /// The index of its first word.
    pub start: usize,
}

/// The positions that `key` mentions, from the left.
pub(super) fn find_positions(key: &str) -> Vec<PositionMention> {
    let words = key.split(' ').collect_vec();
    let parse_at = |start: usize| {
        let (position, remainder) = match &words[start..] {
            [noun, number, ..] if is_one_of(noun, POSITION_NOUNS) => return number.parse().ok(),
            [number, "st" | "nd" | "rd" | "th", remainder @ ..] => (number.parse().ok()?, remainder),
            [word, remainder @ ..] => (ORDINALS.split('|').position(|ordinal| ordinal == *word)? as u32 + 1, remainder),
            [] => return None,
        };
        // Without the noun, `First Aid` would be a position.
        remainder.first().is_none_or(|noun| is_one_of(noun, POSITION_NOUNS)).then_some(position)
    };
    (0..words.len()).filter_map(|start| Some(PositionMention { position: parse_at(start)?, start })).collect()
}

/// Two keys that differ in one word.
#[derive(Clone, Copy)]
pub(super) struct KeyPair {
    pub indices: [usize; 2],
    pub words: [&'static str; 2],
}

/// The pairs of `keys` that differ only by one of the `|`-separated `first/second` words.
pub(super) fn find_paired_keys(keys: &[&str], words: &'static str) -> Vec<KeyPair> {
    let indices: HashMap<&str, usize> =
        keys.iter().copied().enumerate().rev().map(|(index, key)| (key, index)).collect();
    let find_partner = |(index, (first, second)): (usize, (&'static str, &'static str))| {
        let position = keys[index].split(' ').position(|word| word == first)?;
        let mut words = keys[index].split(' ').collect_vec();
        words[position] = second;
        Some(KeyPair { indices: [index, *indices.get(&words.join(" ")[..])?], words: [first, second] })
    };
    let words = words.split('|').filter_map(|pair| pair.split_once('/'));
    (0..keys.len()).cartesian_product(words).filter_map(find_partner).take(MAX_PAIR_COUNT).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_are_distinguished_from_names() {
        let parse = |name| find_positions(&normalize_header(name)).first().map(|mention| mention.position);
        for name in
            ["2nd choice", "Rank2", "For Mayor Choice 2 (50)", "Lunch? [Second pick]", "2ND CHOICE MAYOR", "2nd"]
        {
            assert_eq!(parse(name), Some(2), "{name}");
        }
        for name in ["Second Life", "21st Century Fox", "Option 2", "Judge 2", "2"] {
            assert_eq!(parse(name), None, "{name}");
        }
    }
}
