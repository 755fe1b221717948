//! Gives a new file the owner, permissions and extended attributes of the one that it replaces.

use std::fs::{File, Metadata, OpenOptions};
use std::path::Path;

#[cfg(unix)]
pub(crate) fn for_new_file(is_private: bool) -> OpenOptions {
    let mut options = File::options();
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, if is_private { 0o600 } else { 0o666 });
    options
}

/// Returns a warning for each thing that the system refused.
#[cfg(unix)]
pub(crate) fn carry_over(path: &Path, old: &Metadata, new: &File) -> Vec<String> {
    use std::os::unix::fs::{MetadataExt, fchown};

    use xattr::FileExt;

    /// Linux keeps a file's access list in this attribute.
    const ACL: &str = "system.posix_acl_access";
    /// These vouch for the old content.
    const OUTDATED: [&str; 3] = ["security.capability", "security.ima", "security.evm"];

    let (mut lost, now) = (Vec::new(), new.metadata().ok());
    // The folder may have handed down a list that the old file didn't have.
    _ = new.remove_xattr(ACL);
    for name in xattr::list(path).into_iter().flatten().filter(|name| !OUTDATED.iter().any(|other| name == other)) {
        let copy = || match xattr::get(path, &name)? {
            Some(value) if new.get_xattr(&name)?.as_ref() != Some(&value) => new.set_xattr(&name, &value),
            _ => Ok(()),
        };
        if copy().is_err() {
            lost.push(format!("extended attribute {}", name.display()));
        }
    }
    if now.as_ref().is_none_or(|now| now.gid() != old.gid()) && fchown(new, None, Some(old.gid())).is_err() {
        lost.push("group".into());
    }
    if now.as_ref().is_none_or(|now| now.uid() != old.uid()) && fchown(new, Some(old.uid()), None).is_err() {
        lost.push("owner".into());
    }
    if new.metadata().is_ok_and(|now| now.mode() != old.mode()) && new.set_permissions(old.permissions()).is_err() {
        lost.push("permissions".into());
    }
    let mut warnings: Vec<_> = lost.iter().map(|what| format!("the file's {what} could not be kept")).collect();
    if old.nlink() > 1 {
        warnings.push("the file's other hard links keep its old content".into());
    }
    warnings
}

#[cfg(not(unix))]
pub(crate) fn for_new_file(_: bool) -> OpenOptions {
    File::options()
}

/// The new file has the access list that its folder hands down.
#[cfg(not(unix))]
pub(crate) fn carry_over(_: &Path, _: &Metadata, _: &File) -> Vec<String> {
    Vec::new()
}
