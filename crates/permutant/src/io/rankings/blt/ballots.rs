//! The part of a BLT file before the names.

use foldhash::HashMap;
use itertools::Itertools;

use super::tokens::Tokenizer;
use crate::data::{BallotEntry, ProfileBuilder};
use crate::io::rankings::counts::{parse_count, parse_item_count};
use crate::io::text::Line;
use crate::runtime::message::quote;
use crate::{Error, Result};

pub(super) struct BallotSection {
    pub is_withdrawn: Vec<bool>,
    /// The ballots without an ID, and those with one.
    pub ballot_sets: [BallotSet; 2],
}

/// Distinct ballots, whose items are the candidates' indexes.
#[derive(Default)]
pub(super) struct BallotSet {
    pub profile: ProfileBuilder,
    /// The number of skipped ranks, written `-`.
    pub skipped_count: f64,
}

#[derive(Default)]
struct Candidates {
    is_withdrawn: Vec<bool>,
    nicknames: HashMap<String, u32>,
}

#[derive(Default)]
struct Ranking {
    entries: Vec<BallotEntry>,
    skipped_count: usize,
}

/// Ballots that start with an ID. In Droop's files the first choice follows the ID, and in OpenSTV's a weight does, so
/// both readings are kept until the file has ruled one out.
struct IdentifiedBallots {
    without_weights: Option<BallotSet>,
    with_weights: Option<BallotSet>,
    ballot_count: usize,
    /// The number of ballots whose first number is 1.
    unit_count: usize,
    /// The number of ballots whose first number recurs in the ballot, as a first choice would not.
    recurring_count: usize,
}

impl BallotSection {
    pub fn read(tokens: &mut Tokenizer) -> Result<Self> {
        let mut candidates = Candidates::read(tokens)?;
        let mut plain = BallotSet::default();
        let mut identified = IdentifiedBallots::new();
        let mut ranking = Ranking::default();
        let mut has_plain_ballot = false;
        loop {
            let token = tokens.advance()?;
            if token.starts_with('[') {
                candidates.read_option(tokens)?;
            } else if token.starts_with('(') {
                while !tokens.token().ends_with(')') {
                    tokens.advance()?;
                }
                identified.read_ballot(tokens, &candidates, &mut ranking)?;
            } else if token.starts_with('-') && !has_plain_ballot && identified.ballot_count == 0 {
                let index = candidates.find(&tokens.token()[1..], tokens)?;
                candidates.is_withdrawn[index as usize] = true;
            } else if token == "0" && !tokens.line_remainder().starts_with(|first: char| first.is_ascii_digit()) {
                break;
            } else {
                let count = parse_count(tokens.token()).map_err(|message| tokens.input_error(message))?;
                ranking.read(tokens, &candidates)?;
                plain.add(&ranking, count)?;
                has_plain_ballot = true;
            }
        }
        let Some(identified) = identified.choose_reading(has_plain_ballot) else {
            let message = "the number after each ballot ID could be a weight or the first choice; write each ballot \
                           with its weight in place of its ID";
            return Err(Error::input(&tokens.text.name, None, message));
        };
        Ok(Self { is_withdrawn: candidates.is_withdrawn, ballot_sets: [plain, identified] })
    }
}

impl BallotSet {
    fn add(&mut self, ranking: &Ranking, count: f64) -> Result<()> {
        self.skipped_count += count * ranking.skipped_count as f64;
        self.profile.add_ballot(&ranking.entries, count)
    }
}

impl Candidates {
    /// Reads the numbers of candidates and seats.
    fn read(tokens: &mut Tokenizer) -> Result<Self> {
        tokens.advance()?;
        let line = Line { file: &tokens.text.name, number: tokens.line_number(), text: tokens.token() };
        let is_withdrawn = vec![false; parse_item_count(line.text, line)?];
        if tokens.advance()?.parse::<u64>().is_err() {
            return Err(
                tokens.input_error(format!("invalid seat count {}: expected an integer", quote(tokens.token())))
            );
        }
        Ok(Self { is_withdrawn, ..Self::default() })
    }

    /// Reads `[name arguments]`, from its first token.
    fn read_option(&mut self, tokens: &mut Tokenizer) -> Result<()> {
        let mut option = tokens.token().to_owned();
        while !option.ends_with(']') {
            option.extend([" ", tokens.advance()?]);
        }
        let mut words = option.trim_matches(['[', ']']).split_whitespace();
        match words.next() {
            Some("nick") => {
                self.nicknames = words.clone().map(String::from).zip(0..).collect();
                let count = self.is_withdrawn.len();
                if self.nicknames.len() != count || words.count() != count {
                    return Err(tokens.input_error(format!("{} must list {count} distinct nicknames", quote(&option))));
                }
            }
            Some("withdrawn") => {
                for word in words {
                    let index = self.find(word, tokens)?;
                    self.is_withdrawn[index as usize] = true;
                }
            }
            // These affect only how seats are counted.
            Some("tie" | "droop" | "undeclared") => {}
            _ => {
                let expected = "nick, withdrawn, undeclared, tie or droop";
                return Err(tokens.input_error(format!("unknown option {}: expected {expected}", quote(&option))));
            }
        }
        Ok(())
    }

    /// The index of the candidate with a number or a nickname.
    fn find(&self, word: &str, tokens: &Tokenizer) -> Result<u32> {
        let count = self.is_withdrawn.len() as u32;
        let index = word.parse().ok().filter(|number| (1..=count).contains(number)).map(|number: u32| number - 1);
        let invalid = || tokens.input_error(format!("invalid candidate {}: expected 1 to {count}", quote(word)));
        index.or_else(|| self.nicknames.get(word).copied()).ok_or_else(invalid)
    }
}

impl Ranking {
    /// Reads the ranks after the current token, up to a 0. Their levels start at 1.
    fn read(&mut self, tokens: &mut Tokenizer, candidates: &Candidates) -> Result<()> {
        self.entries.clear();
        self.skipped_count = 0;
        let first_line = tokens.line_number();
        let mut level = 0;
        while tokens.advance()? != "0" {
            level += 1;
            self.add_rank(tokens.token(), level, candidates, tokens)?;
        }
        // A ballot may span lines, but one that lacks its 0 would absorb the next ballot's weight and candidates.
        if tokens.line_number() > first_line && !self.entries.iter().map(|entry| entry.item).all_unique() {
            return Err(Error::input(&tokens.text.name, first_line, "this ballot does not end with 0"));
        }
        Ok(())
    }

    fn add_rank(&mut self, token: &str, level: u32, candidates: &Candidates, tokens: &Tokenizer) -> Result<()> {
        if token == "-" {
            self.skipped_count += 1;
            return Ok(());
        }
        for word in token.split('=') {
            self.entries.push(BallotEntry { item: candidates.find(word, tokens)?, level });
        }
        Ok(())
    }
}

impl IdentifiedBallots {
    fn new() -> Self {
        Self {
            without_weights: Some(BallotSet::default()),
            with_weights: Some(BallotSet::default()),
            ballot_count: 0,
            unit_count: 0,
            recurring_count: 0,
        }
    }

    /// Reads the ballot after an ID.
    fn read_ballot(&mut self, tokens: &mut Tokenizer, candidates: &Candidates, ranking: &mut Ranking) -> Result<()> {
        let first = tokens.advance()?.to_owned();
        let is_blank = first == "0";
        match is_blank {
            true => *ranking = Ranking::default(),
            false => ranking.read(tokens, candidates)?,
        }
        self.ballot_count += 1;
        self.unit_count += usize::from(first == "1");
        match (parse_count(&first), &mut self.with_weights) {
            (Ok(weight), Some(ballots)) if !is_blank => ballots.add(ranking, weight)?,
            _ => self.with_weights = None,
        }
        let later_count = ranking.entries.len();
        if is_blank || ranking.add_rank(&first, 0, candidates, tokens).is_ok() {
            let (later, first_choices) = ranking.entries.split_at(later_count);
            let recurs = first_choices.first().is_some_and(|first| later.iter().any(|entry| entry.item == first.item));
            self.recurring_count += usize::from(recurs);
            ranking.entries.rotate_left(later_count);
            self.without_weights.iter_mut().try_for_each(|ballots| ballots.add(ranking, 1.0))?;
        } else {
            self.without_weights = None;
        }
        if self.with_weights.is_none() && self.without_weights.is_none() {
            let first = quote(&first);
            return Err(
                tokens.input_error(format!("found {first} after the ID: expected all weights or all candidates"))
            );
        }
        Ok(())
    }

    /// `None` if the file is ambiguous.
    fn choose_reading(self, has_plain_ballot: bool) -> Option<BallotSet> {
        let is_all_units = self.unit_count == self.ballot_count;
        match (self.without_weights, self.with_weights) {
            (ballots, None) | (None, ballots) => ballots,
            // Droop requires an ID on every ballot or on none.
            (_, weighted) if has_plain_ballot || self.ballot_count == 0 => weighted,
            (unweighted, _) if self.recurring_count == 0 => unweighted.filter(|_| !is_all_units),
            (_, weighted) => weighted.filter(|_| is_all_units || 2 * self.recurring_count > self.ballot_count),
        }
    }
}
