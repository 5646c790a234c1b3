//! The parts of errors and notes: quoted user text, counts, and mentions of options.
//!
//! A message mentions an option in backticks, with its value if it suggests one: `` `--unranked below` ``. Each front
//! end renders the mention in its own syntax.

use std::fmt;

use itertools::Itertools;

/// An option that a message mentions. It displays as the command spells it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct OptionMention<'a> {
    /// The flag without its leading dashes, such as `time-limit`.
    pub name: &'a str,
    /// The value that the message suggests or quotes.
    pub value: Option<&'a str>,
}

impl fmt::Display for OptionMention<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "--{}{}", self.name, self.value.map_or_default(|value| format!(" {value}")))
    }
}

/// Replaces each mention of an option in `message` by what `render` returns for it.
pub fn render_options<'a>(message: &'a str, mut render: impl FnMut(OptionMention<'a>) -> String) -> String {
    let mut rendered = String::new();
    let mut remainder = message;
    while let Some((before, after)) = remainder.split_once("`--")
        && let Some((mention, after)) = after.split_once('`')
    {
        let (name, value) = mention.split_once(' ').map_or((mention, None), |(name, value)| (name, Some(value)));
        rendered += before;
        rendered += &render(OptionMention { name, value });
        remainder = after;
    }
    rendered + remainder
}

/// `text` in quotes, truncated, with control characters escaped. A backtick is escaped too, so that user text is never
/// parsed as a mention of an option.
pub(crate) fn quote(text: &str) -> String {
    const MAX_LENGTH: usize = 60;
    let escape = |character: char| match character {
        '`' => character.escape_unicode().to_string(),
        _ if character.is_control() => character.escape_default().to_string(),
        _ => character.into(),
    };
    let prefix: String = text.chars().take(MAX_LENGTH).map(escape).collect();
    format!("\"{prefix}{}\"", if text.chars().nth(MAX_LENGTH).is_some() { "…" } else { "" })
}

/// The first eight `names` in quotes, and the number of the others.
pub(crate) fn quote_list(names: impl IntoIterator<Item: AsRef<str>>) -> String {
    let mut names = names.into_iter();
    let quoted = names.by_ref().take(8).map(|name| quote(name.as_ref())).join(", ");
    match names.count() {
        0 => quoted,
        omitted_count => format!("{quoted} and {omitted_count} more"),
    }
}

/// "1 ballot", or "2 ballots".
pub(crate) fn format_count(count: f64, noun: &str) -> String {
    format!("{} {noun}{}", (count * 1e3).round() / 1e3, if count == 1.0 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn options_are_rendered_and_quoted_text_is_not() {
        let message = format!("{} needs `--phi`, or `--unranked below`", quote("`--bags`"));
        let rendered = render_options(&message, |option| format!("{}={:?}", option.name, option.value));
        assert_eq!(rendered, r#""\u{60}--bags\u{60}" needs phi=None, or unranked=Some("below")"#);
    }
}
