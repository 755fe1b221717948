//! The bytes of an opened file. Those of a large scan stay on disk, where they take no memory beside its points.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use bytes::Bytes;

use crate::scene::Stamp;

#[derive(Clone)]
pub(crate) enum FileContent {
    Held(Bytes),
    /// It is kept open, so it can still be read once a save has put another in its place.
    OnDisk {
        file: Arc<Mutex<File>>,
        stamp: Option<Stamp>,
        length: usize,
    },
}

impl FileContent {
    pub fn on_disk(file: File) -> io::Result<Self> {
        let metadata = file.metadata()?;
        Ok(Self::OnDisk { file: Arc::new(file.into()), stamp: Stamp::from(&metadata), length: metadata.len() as usize })
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Held(bytes) => bytes.len(),
            Self::OnDisk { length, .. } => *length,
        }
    }

    /// As much of the range as there is.
    pub fn piece(&self, range: Range<usize>) -> io::Result<Bytes> {
        let end = range.end.min(self.len());
        let start = range.start.min(end);
        let (mut file, stamp) = match self {
            Self::Held(bytes) => return Ok(bytes.slice(start..end)),
            Self::OnDisk { file, stamp, .. } => (file.lock().unwrap_or_else(PoisonError::into_inner), *stamp),
        };
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(end - start).map_err(|_| io::Error::other("there is not enough memory to read it"))?;
        file.seek(SeekFrom::Start(start as u64))?;
        file.by_ref().take((end - start) as u64).read_to_end(&mut bytes)?;
        if Stamp::from(&file.metadata()?) != stamp || bytes.len() < end - start {
            return Err(io::Error::other("another program has written into the file since it was opened"));
        }
        Ok(bytes.into())
    }

    /// All from `start` on if it is held, and else so many bytes.
    pub fn window(&self, start: usize, length: usize) -> io::Result<Bytes> {
        self.piece(start..if matches!(self, Self::Held(_)) { usize::MAX } else { start.saturating_add(length) })
    }

    pub fn whole(&self) -> io::Result<Bytes> {
        self.piece(0..self.len())
    }

    pub fn reader(&self) -> impl Read + Seek {
        io::BufReader::with_capacity(1 << 16, Reader { content: self, position: 0 })
    }
}

struct Reader<'a> {
    content: &'a FileContent,
    position: usize,
}

impl Read for Reader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let piece = self.content.piece(self.position..self.position.saturating_add(buffer.len()))?;
        buffer[..piece.len()].copy_from_slice(&piece);
        self.position += piece.len();
        Ok(piece.len())
    }
}

impl Seek for Reader<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(step) => (self.content.len() as u64).checked_add_signed(step),
            SeekFrom::Current(step) => (self.position as u64).checked_add_signed(step),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)? as usize;
        Ok(self.position as u64)
    }
}
