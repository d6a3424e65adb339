//! A file as text with LF line ends, and what it takes to get its bytes back.

use similar::{DiffOp, TextDiff};
use std::time::Duration;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Charset {
    #[default]
    Utf8,
    Utf8Bom,
    Utf16Le,
    Utf16Be,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum LineEnds {
    #[default]
    Lf,
    Crlf,
    /// The lines that end in CRLF, counted from 0, in order.
    Mixed(Vec<usize>),
}

impl LineEnds {
    pub fn is_crlf(&self, line: usize) -> bool {
        match self {
            Self::Lf => false,
            Self::Crlf => true,
            Self::Mixed(lines) => lines.binary_search(&line).is_ok(),
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Text {
    pub body: String,
    pub charset: Charset,
    pub line_ends: LineEnds,
    /// Some bytes were not text and became U+FFFD, so encoding does not give them back.
    pub lossy: bool,
}

impl From<String> for Text {
    fn from(body: String) -> Self {
        Self { body, ..Self::default() }
    }
}

impl Text {
    pub fn decode(bytes: &[u8]) -> Self {
        let (decoded, encoding, lossy) = encoding_rs::UTF_8.decode(bytes);
        let charset = match encoding.name() {
            "UTF-16LE" => Charset::Utf16Le,
            "UTF-16BE" => Charset::Utf16Be,
            _ if bytes.starts_with("\u{feff}".as_bytes()) => Charset::Utf8Bom,
            _ => Charset::Utf8,
        };
        if memchr::memchr(b'\r', decoded.as_bytes()).is_none() {
            return Self { body: decoded.into_owned(), charset, line_ends: LineEnds::Lf, lossy };
        }
        let lines = decoded.split_inclusive('\n').enumerate();
        let crlf: Vec<_> = lines.filter(|(_, l)| l.ends_with("\r\n")).map(|(n, _)| n).collect();
        let line_ends = match crlf.len() {
            0 => LineEnds::Lf,
            count if count == decoded.matches('\n').count() => LineEnds::Crlf,
            _ => LineEnds::Mixed(crlf),
        };
        Self { body: decoded.replace("\r\n", "\n"), charset, line_ends, lossy }
    }

    pub fn into_bytes(self) -> Vec<u8> {
        let mut text = self.body;
        if self.line_ends != LineEnds::Lf {
            let lines = std::mem::take(&mut text);
            for (number, line) in lines.split_inclusive('\n').enumerate() {
                match line.strip_suffix('\n') {
                    Some(bare) if self.line_ends.is_crlf(number) => text.extend([bare, "\r\n"]),
                    _ => text.push_str(line),
                }
            }
        }
        let utf16 = || std::iter::once(0xfeff).chain(text.encode_utf16());
        match self.charset {
            Charset::Utf8 => text.into_bytes(),
            Charset::Utf8Bom => format!("\u{feff}{text}").into_bytes(),
            Charset::Utf16Le => utf16().flat_map(u16::to_le_bytes).collect(),
            Charset::Utf16Be => utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }

    /// The same file with another body. Lines that stay keep their line end.
    pub fn edited(&self, body: String) -> Self {
        let mut line_ends = self.line_ends.clone();
        if let LineEnds::Mixed(crlf) = &mut line_ends {
            let old: Vec<_> = self.body.split_inclusive('\n').collect();
            let new: Vec<_> = body.split_inclusive('\n').collect();
            let diff =
                TextDiff::configure().timeout(Duration::from_secs(1)).diff_slices(&old, &new);
            crlf.clear();
            for op in diff.ops() {
                let kept = matches!(op, DiffOp::Equal { .. });
                let was = |step| op.old_range().start + if kept { step } else { 0 };
                let lines = op.new_range().enumerate();
                crlf.extend(lines.filter(|&(i, _)| self.line_ends.is_crlf(was(i))).map(|(_, n)| n));
            }
        }
        Self { body, charset: self.charset, line_ends, lossy: self.lossy }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_saving_gives_its_bytes_back() {
        let files: [&[u8]; 6] = [
            b"a\nb",
            b"a\r\nb\r\n",
            b"a\r\nb\nc\r\r\n\r",
            b"\xef\xbb\xbfa\r\n",
            b"\xff\xfea\0\r\0\n\0",
            b"\xfe\xff\0a\0\n",
        ];
        for bytes in files {
            assert!(Text::decode(bytes).body.starts_with("a\n"));
            assert_eq!(Text::decode(bytes).into_bytes(), bytes);
        }
    }

    #[test]
    fn an_edit_keeps_mixed_line_ends() {
        let edited = Text::decode(b"a\nb\r\nc\n").edited("new\na\nb\nc\n".into());
        assert_eq!(edited.into_bytes(), b"new\na\nb\r\nc\n");
    }
}
