//! Names the library, and keeps halfcl's own exports out of it.

fn main() {
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        println!("cargo::rustc-link-arg=-Wl,-soname,libhalfcl_clblast.so.{}", env!("CARGO_PKG_VERSION_MAJOR"));
        // Preloaded, they would take over the calls of a program that has its own version of libhalfcl.
        println!("cargo::rustc-link-arg=-Wl,--exclude-libs,ALL");
    }
}
