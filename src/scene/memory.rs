//! Asks for memory before the work that needs it: an allocation that fails later ends the program.

/// Less than this isn't worth asking about.
const SMALL: usize = 4 << 20;

#[derive(Debug, thiserror::Error)]
#[error("there is not enough memory: this needs about {} MB more", .0.div_ceil(1_000_000))]
pub(crate) struct OutOfMemory(usize);

/// Fails if the system won't grant this many bytes now. They are not touched, and are given back at once.
pub(crate) fn ensure(bytes: usize) -> Result<(), OutOfMemory> {
    if bytes < SMALL {
        return Ok(());
    }
    let mut trial = Vec::<u8>::new();
    trial.try_reserve_exact(bytes.saturating_add(SMALL)).map_err(|_| OutOfMemory(bytes))?;
    // The compiler may drop an allocation that nothing uses.
    std::hint::black_box(&mut trial);
    Ok(())
}
