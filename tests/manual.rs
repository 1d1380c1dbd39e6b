//! The manual agrees with the headers, and its links lead somewhere. With `HALFCL_UPDATE` set, `docs/routines.md` is
//! written anew from the headers.

use std::fs;
use std::path::{Path, PathBuf};

const ROUTINES: &str = "docs/routines.md";
const INTRODUCTION: &str = "\
<!-- Generated from include/ by tests/manual.rs. -->

# Routines

[`halfcl.h`](../include/halfcl.h) and [`halfcl_convert.h`](../include/halfcl_convert.h) have each routine's types, sizes
and refusals. [The C interface](api.md) has the rules that they share.

A device routine takes the handle first and ends with `num_events, wait_list, event`, which the tables leave out. `VEC(x)`
stands for `x, x_offset, x_inc`, `MAT(a)` for `a, a_offset, a_ld`, and `AT(r)` for `r, r_offset`.
";
/// Starts each section of a header.
const RULE: &str = "/* ====";

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.as_ref().display()))
}

/// The declarations of both headers, without their macros for scalars.
fn headers() -> [String; 2] {
    ["include/halfcl_convert.h", "include/halfcl.h"]
        .map(|path| read(path).split_once("#ifdef __cplusplus\n}").unwrap().0.into())
}

/// A paragraph of a header, as the text of its comment and its code.
fn comment_and_code(paragraph: &str) -> (String, &str) {
    let Some((comment, code)) = paragraph.split_once("\n */") else { return (String::new(), paragraph) };
    let lines: Vec<&str> = comment.lines().skip(1).map(|line| line.get(3..).unwrap_or_default()).collect();
    (lines.join("\n"), code.trim())
}

fn first_sentence(text: &str) -> String {
    let text = text.replace('\n', " ").replace('|', "\\|");
    text.split(". ").next().unwrap().trim_end_matches('.').into()
}

fn last_word(code: &str) -> &str {
    code.rsplit([' ', '*']).next().unwrap()
}

fn abbreviated(mut names: &[&str]) -> String {
    if let ["handle", own @ .., "num_events", "wait_list", "event"] = names {
        names = own;
    }
    let mut list = names.join(", ");
    for name in names {
        for (short, last) in [("VEC", format!(", {name}_inc")), ("MAT", format!(", {name}_ld")), ("AT", String::new())]
        {
            list = format!("{list},").replace(&format!("{name}, {name}_offset{last},"), &format!("{short}({name}),"));
            list.pop();
        }
    }
    if list == "void" { String::new() } else { format!("`{list}`") }
}

/// A section's text, a row for each of its enumerations, and one for each of its functions.
fn as_markdown(section: &str) -> String {
    let mut paragraphs = section.trim().split("\n\n").map(comment_and_code).peekable();
    let heading = paragraphs.next().unwrap().0;
    let (title, text) = heading.split_once('\n').unwrap_or((&heading, ""));
    let (mut enumerations, mut functions) = (String::new(), String::new());
    while let Some((comment, code)) = paragraphs.next() {
        if let Some(name) = code.strip_prefix("typedef int32_t ") {
            let constants = std::iter::from_fn(|| paragraphs.next_if(|(_, code)| code.starts_with("#define")));
            let names: Vec<&str> = constants.map(|(_, code)| code.split(' ').nth(1).unwrap()).collect();
            let names = names.join(" ").replace("HALFCL_", "");
            enumerations += &format!("| `{}` | `{names}` |\n", name.trim_end_matches(';'));
        } else if let Some((start, parameters)) = code.strip_suffix(");").and_then(|code| code.split_once('(')) {
            let (name, parameters) = (last_word(start), parameters.split(',').map(last_word).collect::<Vec<_>>());
            assert!(!comment.is_empty(), "{name} has no comment");
            functions += &format!("| `{name}` | {} | {} |\n", abbreviated(&parameters), first_sentence(&comment));
        }
    }
    let tables = [
        ("| Type | Enumerators, after `HALFCL_` |\n|---|---|", enumerations),
        ("| Routine | Arguments | Does or gives |\n|---|---|---|", functions),
    ];
    let tables = tables.iter().filter(|(_, rows)| !rows.is_empty()).map(|(head, rows)| format!("\n{head}\n{rows}"));
    let text = if text.is_empty() { String::new() } else { format!("{text}\n") };
    format!("\n## {}\n{text}{}", title.trim_end_matches('.'), tables.collect::<String>())
}

#[test]
fn the_list_of_routines_is_that_of_the_headers() {
    let sections: String = headers().iter().flat_map(|header| header.split(RULE).skip(1)).map(as_markdown).collect();
    let page = format!("{INTRODUCTION}{sections}");
    if std::env::var_os("HALFCL_UPDATE").is_some() {
        fs::write(ROUTINES, &page).unwrap();
    }
    assert!(read(ROUTINES) == page, "{ROUTINES} is stale; run `HALFCL_UPDATE=1 cargo test --test manual`");
}

fn pages() -> Vec<PathBuf> {
    let docs = fs::read_dir("docs").unwrap().map(|entry| entry.unwrap().path());
    let docs = docs.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    docs.chain(["README.md", "CHANGELOG.md"].map(PathBuf::from)).collect()
}

/// The name by which a link finds a heading.
fn anchor(heading: &str) -> String {
    let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    words.replace(|c: char| !c.is_alphanumeric() && c != '-' && c != '_', "")
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let mut count = 0;
    for page in pages() {
        let text = read(&page);
        let links = text.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.contains("://")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_heading = || read(&target).lines().any(|line| line.starts_with('#') && anchor(line) == heading);
            assert!(target.exists() && (heading.is_empty() || has_heading()), "{}: {link} is dead", page.display());
            count += 1;
        }
    }
    assert!(count > 50, "only {count} links were found");
}
