use crate::formats::text::encoding;
use crate::formats::text::{self, Words, quoted};
use crate::formats::{Error, Located, limits};
pub(super) use crate::scene::Scalar;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Encoding {
    Ascii,
    Binary { big_endian: bool },
}

fn scalar_named(name: &[u8]) -> Result<Scalar, Error> {
    Ok(match &name.to_ascii_lowercase()[..] {
        b"char" | b"int8" => Scalar::I8,
        b"uchar" | b"uint8" => Scalar::U8,
        b"short" | b"int16" => Scalar::I16,
        b"ushort" | b"uint16" => Scalar::U16,
        b"int" | b"int32" => Scalar::I32,
        b"uint" | b"uint32" => Scalar::U32,
        b"int64" => Scalar::I64,
        b"uint64" => Scalar::U64,
        b"float" | b"float32" => Scalar::F32,
        b"double" | b"float64" => Scalar::F64,
        _ => return Err(Error::new(format!("{} is not a property type", quoted(name)))),
    })
}

pub(super) fn type_name(scalar: Scalar) -> &'static str {
    ["char", "uchar", "short", "ushort", "int", "uint", "int64", "uint64", "float", "double"][scalar as usize]
}

pub(super) struct Property {
    pub name: String,
    pub scalar: Scalar,
    /// The type of its length, if it is a list.
    pub list: Option<Scalar>,
}

pub(super) struct Element {
    pub name: String,
    pub count: usize,
    pub properties: Vec<Property>,
}

pub(super) struct Header {
    pub encoding: Encoding,
    pub elements: Vec<Element>,
    pub textures: Vec<String>,
    /// The other `comment` lines and the `obj_info` lines, whole.
    pub notes: Vec<Vec<u8>>,
    /// The offset of the first row.
    pub body: usize,
}

impl Header {
    /// `bytes` are the first of a file of this length.
    pub fn read(bytes: &[u8], length: usize) -> Result<Self, Error> {
        let mut header =
            Self { encoding: Encoding::Ascii, elements: Vec::new(), textures: Vec::new(), notes: Vec::new(), body: 0 };
        let mut line_end = 1;
        for (offset, line) in text::lines(bytes) {
            let end = offset + line.len();
            if line.trim_ascii().eq_ignore_ascii_case(b"end_header") {
                // Binary data may start with a line feed, so one follows a carriage return only if it did above too.
                let two_bytes = bytes[end..].starts_with(b"\r\n") && (line_end == 2 || bytes[offset - 1] == b'\n');
                header.body = (end + 1 + usize::from(two_bytes)).min(bytes.len());
                return header.check_counts(length - header.body).map(|()| header);
            }
            line_end = 1 + usize::from(bytes[end..].starts_with(b"\r\n"));
            header.read_line(Words(line)).at(|| text::line_at(bytes, offset))?;
        }
        Err(Error::new("the file is cut off inside its header: there is no \"end_header\""))
    }

    fn read_line(&mut self, mut words: Words) -> Result<(), Error> {
        let line = words.0;
        let mut next = || words.next().unwrap_or_default().to_ascii_lowercase();
        match &next()[..] {
            b"format" => {
                self.encoding = match &next()[..] {
                    b"ascii" => Encoding::Ascii,
                    b"binary_little_endian" => Encoding::Binary { big_endian: false },
                    b"binary_big_endian" => Encoding::Binary { big_endian: true },
                    other => return Err(Error::new(format!("{} is not a PLY format", quoted(other)))),
                }
            }
            b"element" => {
                let name = encoding::string(words.next().unwrap_or_default()).into_owned();
                let count = text::count(words.next().unwrap_or_default())?;
                self.elements.push(Element { name, count, properties: Vec::new() });
            }
            b"property" => {
                let kind = next();
                let list = (kind == b"list").then(|| scalar_named(&next())).transpose()?;
                let scalar = scalar_named(&if list.is_some() { next() } else { kind })?;
                let element =
                    self.elements.last_mut().ok_or_else(|| Error::new("a property comes before any element"))?;
                let name = encoding::string(words.next().unwrap_or_default()).into_owned();
                element.properties.push(Property { name, scalar, list });
                limits::FIELDS.check(element.properties.len())?;
            }
            b"comment" if next() == b"texturefile" => self.textures.push(encoding::string(words.0).trim().to_owned()),
            b"comment" | b"obj_info" => self.notes.push(line.trim_ascii().to_vec()),
            _ => {}
        }
        Ok(())
    }

    fn check_counts(&self, present: usize) -> Result<(), Error> {
        let least_size = |property: &Property| {
            if self.encoding == Encoding::Ascii { 2 } else { property.list.unwrap_or(property.scalar).size() }
        };
        let mut needed: usize = 0;
        for element in &self.elements {
            needed =
                needed.saturating_add(element.count.saturating_mul(element.properties.iter().map(least_size).sum()));
            if needed > present + usize::from(self.encoding == Encoding::Ascii) {
                let Element { name, count, .. } = element;
                return Err(Error::new(format!(
                    "the header promises {count} {name} rows, but only {present} bytes follow it: the file is cut off"
                )));
            }
        }
        Ok(())
    }
}
