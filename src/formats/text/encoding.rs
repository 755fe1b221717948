//! Bytes to text and back. `chardetng` tells the encoding, and `encoding_rs` converts.

use std::borrow::Cow;

use bytes::Bytes;
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::formats::text;

/// A file's text, and how the file spelled it.
pub(crate) struct Decoded {
    pub utf8: Bytes,
    pub encoding: &'static Encoding,
    byte_order_mark: Bytes,
}

pub(crate) fn decode(bytes: &Bytes) -> Decoded {
    decode_beside(bytes, UTF_8)
}

/// For a file that belongs to one in the encoding `other`. Both must read the names that they share alike.
pub(crate) fn decode_beside(bytes: &Bytes, other: &'static Encoding) -> Decoded {
    let (encoding, skipped) = declared(bytes).unwrap_or_else(|| match detect(bytes) {
        own if own == UTF_8 || other.output_encoding() == UTF_8 => (own, 0),
        _ => (other, 0),
    });
    let body = bytes.slice(skipped..);
    let utf8 = match encoding.decode_without_bom_handling(&body).0 {
        Cow::Borrowed(_) => body.clone(),
        Cow::Owned(converted) => converted.into(),
    };
    Decoded { utf8, encoding, byte_order_mark: bytes.slice(..skipped) }
}

impl Decoded {
    /// Other text as this file would spell it, unless its encoding lacks one of the letters.
    pub(crate) fn encode(&self, text: &str) -> Option<Vec<u8>> {
        let mut bytes = self.byte_order_mark.to_vec();
        if self.encoding == UTF_16LE {
            bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes));
        } else if self.encoding == UTF_16BE {
            bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes));
        } else {
            let (encoded, _, lacks_letters) = self.encoding.encode(text);
            if lacks_letters {
                return None;
            }
            bytes.extend_from_slice(&encoded);
        }
        Some(bytes)
    }

    pub(crate) fn is_in_code_page(&self) -> bool {
        self.encoding.output_encoding() != UTF_8
    }

    pub fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.utf8)
    }
}

/// For content that may be binary: drops a byte-order mark and turns UTF-16 into UTF-8. All else stays as it is.
pub(crate) fn to_narrow(bytes: &Bytes) -> Bytes {
    match declared(bytes) {
        Some((encoding, mark)) if encoding == UTF_8 => bytes.slice(mark..),
        Some(_) => decode(bytes).utf8,
        None => bytes.clone(),
    }
}

/// A name or a line that stands alone.
pub(crate) fn string(bytes: &[u8]) -> Cow<'_, str> {
    detect(bytes).decode_without_bom_handling(bytes).0
}

/// The encoding that a byte-order mark or the zeros of UTF-16 give away, and the mark's length.
fn declared(bytes: &[u8]) -> Option<(&'static Encoding, usize)> {
    let is_plain = |byte: u8| matches!(byte, b'\t' | b'\n' | b'\r' | b' '..=b'~');
    let looks_wide = |low: usize| {
        let sample = bytes.as_chunks::<2>().0.iter().take(4096);
        let plain = sample.clone().filter(|pair| is_plain(pair[low]) && pair[1 - low] == 0).count();
        sample.len() >= 4 && plain * 10 >= sample.len() * 8
    };
    Encoding::for_bom(bytes).or_else(|| match bytes {
        [_, 0, ..] if looks_wide(0) => Some((UTF_16LE, 0)),
        [0, _, ..] if looks_wide(1) => Some((UTF_16BE, 0)),
        _ => None,
    })
}

fn detect(bytes: &[u8]) -> &'static Encoding {
    // The detector would say the same, but takes seconds over a model's megabytes of numbers.
    if Encoding::utf8_valid_up_to(bytes) == bytes.len() {
        return UTF_8;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    for (_, line) in text::lines(bytes).filter(|(_, line)| !line.is_ascii()) {
        detector.feed(line, false);
        detector.feed(b"\n", false);
    }
    detector.guess(None, Utf8Detection::Allow)
}

#[cfg(test)]
mod tests {
    use encoding_rs::{BIG5, EUC_KR, GBK, SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};

    use super::*;

    #[test]
    fn code_pages_are_read_and_written_back() {
        for (encoding, text) in [
            (WINDOWS_1252, "usemtl Bob’s café\n"),
            (WINDOWS_1251, "o Коробка\n"),
            (GBK, "g 木箱\n"),
            (BIG5, "o 木箱模型\n"),
            (SHIFT_JIS, "o 立方体\nusemtl マテリアル\n"),
            (EUC_KR, "o 상자\nusemtl 재질\n"),
        ] {
            let bytes = Bytes::from(encoding.encode(text).0.into_owned());
            let decoded = decode(&bytes);
            assert_eq!((&*decoded.text(), decoded.encode(text)), (text, Some(bytes.to_vec())));
        }
    }

    #[test]
    fn utf_16_is_known_with_and_without_its_mark() {
        for text in ["o Würfel 木\n", "\u{FEFF}o Würfel 木\n"] {
            for order in [u16::to_le_bytes, u16::to_be_bytes] {
                let bytes: Bytes = text.encode_utf16().flat_map(order).collect();
                let decoded = decode(&bytes);
                assert_eq!(decoded.text(), "o Würfel 木\n");
                assert_eq!(decoded.encode(&decoded.text()).unwrap(), bytes);
            }
        }
    }
}
