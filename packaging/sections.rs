//! Orders a header for reading. cbindgen writes all constants, then all types, and then all functions. Here each source
//! file is a section, under its own `//!` comment and in its own order, so that enumerators stand beside their type.

use std::collections::HashMap;

/// The first word of `code` that is one of halfcl's names and is followed by one of `ends`.
fn name_before<'a>(code: &'a str, ends: &[char]) -> Option<&'a str> {
    let words = code.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_');
    words.filter_map(|word| word.strip_suffix(ends)).find(|word| word.to_lowercase().starts_with("halfcl_"))
}

/// What a declaration of C declares.
fn declared_by(declaration: &str) -> Option<&str> {
    let last_comment_end = declaration.rfind("*/").unwrap_or(0);
    let code = &declaration[last_comment_end..];
    name_before(code, if code.contains("#define") { &[' '] } else { &['(', ';'] })
}

/// What a line of Rust defines.
fn defined_by(line: &str) -> Option<&str> {
    name_before(line.strip_prefix("pub ")?, &[' ', ':', '('])
}

fn heading(source: &str) -> String {
    let rule = "=".repeat(116);
    let text: String = source.lines().map_while(|line| Some(format!(" *{}\n", line.strip_prefix("//!")?))).collect();
    format!("/* {rule}\n{text} */\n\n")
}

/// `declarations` is cbindgen's output for `sources`, where a blank line follows each declaration.
pub fn in_sections(declarations: &str, sources: &[String]) -> String {
    let named = |text| (declared_by(text).unwrap_or_else(|| panic!("no name in: {text}")), text);
    let mut left: HashMap<&str, &str> = declarations.trim().split("\n\n").map(named).collect();
    let mut header = String::new();
    for source in sources {
        header += &heading(source);
        for declaration in source.lines().filter_map(|line| left.remove(defined_by(line)?)) {
            header += &format!("{declaration}\n\n");
        }
    }
    assert!(left.is_empty(), "no section has {:?}", left.keys());
    header
}
