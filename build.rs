//! Gives the program for Windows its icon and its version.

fn main() -> std::io::Result<()> {
    const ICON: &str = "packaging/windows/raypick.ico";
    println!("cargo::rerun-if-changed={ICON}");
    #[cfg(feature = "app")]
    if std::env::var_os("CARGO_CFG_WINDOWS").is_some() {
        winresource::WindowsResource::new().set_icon(ICON).set("FileDescription", "raypick").compile()?;
    }
    Ok(())
}
