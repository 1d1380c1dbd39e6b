//! Names the library, and keeps halfcl's own exports out of it.
//!
//! Only the linkers of ELF can be told to do that here. For Windows and macOS, CMakeLists.txt does it.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let major = env!("CARGO_PKG_VERSION_MAJOR");
    // Preloaded or linked first, halfcl's exports would take over the calls of a program that has its own libhalfcl.
    let options = match std::env::var("CARGO_CFG_TARGET_OS").as_deref() {
        Ok("linux") => format!("-soname,libhalfcl_clblast.so.{major},--exclude-libs,ALL"),
        Ok("android") => "-soname,libhalfcl_clblast.so,--exclude-libs,ALL".to_owned(),
        Ok("macos") => format!("-install_name,@rpath/libhalfcl_clblast.{major}.dylib"),
        _ => return,
    };
    println!("cargo::rustc-link-arg=-Wl,{options}");
}
