//! Finds the side files that earlier saves of a model wrote, and that nothing needs any more.

use std::io::Read;
use std::path::{Path, PathBuf};

use super::atomic::folder_of;

/// For each kind of side file that saves write anew: the only kind of model that names it, and how far into that.
const USERS: [(&str, &str, u64); 2] = [("bin", ".gltf", u64::MAX), ("mtl", ".obj", 64 << 10)];
/// Sooner than read more of the folder's other models than this, a file is left where it is.
const MOST_BYTES: u64 = 32 << 20;

/// FNV-1a, which unlike the hashers at hand is the same in every release.
pub(crate) fn fingerprint(bytes: &[u8]) -> u32 {
    bytes.iter().fold(0x811C_9DC5, |hash, &byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

/// Those named `STEM-HASH` after their content, which the model that is about to be replaced names and no other does.
pub(crate) fn superseded(model: &Path, stem: &str, still_used: &[PathBuf]) -> Vec<PathBuf> {
    let entries: Vec<_> = folder_of(model).read_dir().into_iter().flatten().flatten().collect();
    let is_superseded = |path: &Path| {
        let hash = path.file_stem()?.to_str()?.strip_prefix(stem)?.strip_prefix('-').filter(|hash| hash.len() == 8)?;
        let &(extension, users, reach) =
            USERS.iter().find(|(extension, ..)| path.extension() == Some(extension.as_ref()))?;
        let tail = format!("-{hash}.{extension}");
        if !path.is_file() || still_used.contains(&path.canonicalize().ok()?) || !names(model, &tail, reach)? {
            return None;
        }
        // Backups, such as NAME.gltf.bak, count as models.
        let is_other_user = |entry: &&std::fs::DirEntry| {
            let name = entry.file_name();
            Some(&*name) != model.file_name() && name.to_string_lossy().to_lowercase().contains(users)
        };
        let others: Vec<_> = entries.iter().filter(is_other_user).map(|entry| entry.path()).collect();
        let sizes = others.iter().filter_map(|other| other.metadata().ok()).map(|other| other.len().min(reach));
        let is_unused = sizes.sum::<u64>() <= MOST_BYTES
            && others.iter().all(|other| names(other, &tail, reach) == Some(false))
            && format!("{:08x}", fingerprint(&std::fs::read(path).ok()?)) == hash;
        is_unused.then_some(())
    };
    entries.iter().map(|entry| entry.path()).filter(|path| is_superseded(path).is_some()).collect()
}

/// `None` if it can't be told. What is not a regular file is never opened: a pipe would wait for a writer.
fn names(model: &Path, text: &str, reach: u64) -> Option<bool> {
    if !model.is_file() {
        return Some(false);
    }
    let mut start = Vec::new();
    std::fs::File::open(model).ok()?.take(reach).read_to_end(&mut start).ok()?;
    Some(memchr::memmem::find(&start, text.as_bytes()).is_some())
}
