//! Keeps a panic in another crate's decoder or encoder from ending the program.

/// A decoder that panics on bad data costs that data, not the program.
pub(crate) fn contain_panic<T, E: From<String>>(decode: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(decode))
        .unwrap_or_else(|_| Err("the data is damaged".to_owned().into()))
}
