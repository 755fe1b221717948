//! Users' names, as they are painted.

use unicode_bidi::{Level, ParagraphBidiInfo};

use crate::formats::text::printable;

/// At most `most` letters, harmless, and with right-to-left words in their reading order. egui shapes such a word
/// rightly, but sets all words from left to right.
pub(super) fn for_painting(text: &str, most: usize) -> String {
    let text: String = printable(text).chars().take(most).collect();
    let directions = ParagraphBidiInfo::new(&text, Some(Level::ltr()));
    if !directions.has_rtl() {
        return text;
    }
    let (levels, runs) = directions.visual_runs(0..text.len());
    let in_order = |run: std::ops::Range<usize>| {
        if levels[run.start].is_rtl() {
            text[run].rsplit(' ').collect::<Vec<_>>().join(" ")
        } else {
            text[run].to_owned()
        }
    };
    runs.into_iter().map(in_order).collect()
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
