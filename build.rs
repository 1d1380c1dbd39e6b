//! Names the shared library, and with the feature `headers` generates the C headers.

#[cfg(feature = "headers")]
#[path = "packaging/headers.rs"]
mod headers;

fn variable(name: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| panic!("cargo sets {name}"))
}

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "headers")]
    headers::generate_both();

    let major = variable("CARGO_PKG_VERSION_MAJOR");
    let naming = match variable("CARGO_CFG_TARGET_OS").as_str() {
        "linux" => format!("-soname,libhalfcl.so.{major}"),
        // An app can hold only libraries whose names end in .so.
        "android" => "-soname,libhalfcl.so".to_owned(),
        "macos" => format!("-install_name,@rpath/libhalfcl.{major}.dylib"),
        _ => return,
    };
    // Not `rustc-cdylib-link-arg`: cargo passes that on to dependent libraries, renaming the stand-in too.
    println!("cargo::rustc-link-arg=-Wl,{naming}");
}
