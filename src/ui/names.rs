//! Users' names, as they are painted.

use crate::formats::text::printable;

/// At most `most` letters, harmless, and with right-to-left words in their reading order. egui shapes such a word
/// rightly, but sets all words from left to right.
pub(super) fn for_painting(text: &str, most: usize) -> String {
    let text: String = printable(text).chars().take(most).collect();
    let words: Vec<_> = text.split(' ').collect();
    let runs = words.chunk_by(|a, b| is_right_to_left(a) && is_right_to_left(b));
    runs.map(|run| reversed(&run.join(" "))).collect::<Vec<_>>().join(" ")
}

/// Punctuation at the end belongs to the line around the words, and stays where it is.
fn reversed(run: &str) -> String {
    let words = run.trim_end_matches(|letter: char| letter.is_ascii_punctuation());
    words.rsplit(' ').collect::<Vec<_>>().join(" ") + &run[words.len()..]
}

/// Hebrew, Arabic and their neighbours in Unicode.
fn is_right_to_left(word: &str) -> bool {
    word.starts_with(
        |letter| matches!(letter, '\u{590}'..='\u{8FF}' | '\u{FB1D}'..='\u{FDFF}' | '\u{FE70}'..='\u{FEFC}'),
    )
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_right_to_left_words_change_places() {
        assert_eq!(super::for_painting("a b \u{5D0} \u{5D1}\u{5D2} c\nlost", 12), "a b \u{5D1}\u{5D2} \u{5D0} c\\n");
    }

    #[test]
    fn punctuation_after_a_name_stays_after_it() {
        assert_eq!(super::for_painting("\u{5D0} \u{5D1}, polygon 0.", 80), "\u{5D1} \u{5D0}, polygon 0.");
    }
}
