//! Reads a file into memory. From the system's cache that is mostly copying, which several cores share.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

use rayon::prelude::*;

use crate::formats::{Error, Progress, WINDOW};

/// Pieces that are read at once lie this close, so that a disk doesn't have to seek far.
const STEP: usize = 4 * WINDOW;

/// `size` is what it is expected to have.
pub(crate) fn read(mut file: File, size: usize, progress: &Progress) -> Result<Vec<u8>, Error> {
    let mut bytes = bytemuck::try_zeroed_vec(size).map_err(|()| Error::new("there is not enough memory to read it"))?;
    for (step, start) in bytes.chunks_mut(STEP).zip((0..).step_by(STEP)) {
        let read_piece = |(index, piece)| read_at(&file, piece, (start + index * WINDOW / 2) as u64);
        // A small file is not worth starting threads for.
        let read = if step.len() <= WINDOW / 2 {
            read_piece((0, step))
        } else {
            step.par_chunks_mut(WINDOW / 2).enumerate().try_for_each(read_piece)
        };
        read.map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => Error::new("another program cut the file short while it was read"),
            _ => error.into(),
        })?;
        progress.advance((start + STEP) as f64 / size as f64)?;
    }
    file.seek(SeekFrom::Start(size as u64))?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

#[cfg(unix)]
fn read_at(file: &File, piece: &mut [u8], offset: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, piece, offset)
}

#[cfg(windows)]
fn read_at(file: &File, mut piece: &mut [u8], mut offset: u64) -> io::Result<()> {
    while !piece.is_empty() {
        match std::os::windows::fs::FileExt::seek_read(file, piece, offset)? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            count => (piece, offset) = (&mut piece[count..], offset + count as u64),
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn a_file_is_read_whole_although_it_has_grown_and_refused_if_it_has_shrunk() {
        let (content, mut file) =
            (Vec::from_iter((0..3 * STEP + 5).map(|i| (i % 251) as u8)), tempfile::tempfile().unwrap());
        file.write_all(&content).unwrap();
        let read_as = |size| read(file.try_clone().unwrap(), size, &Progress::default()).map_err(|error| error.message);
        for size in [0, 7, STEP, content.len()] {
            assert_eq!(read_as(size).as_ref(), Ok(&content));
        }
        assert!(read_as(content.len() + 1).unwrap_err().contains("cut the file short"));
    }
}
