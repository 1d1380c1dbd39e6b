//! The committed headers and the committed list of exports and constants are those of the code. After a deliberate
//! change, `make headers` rewrites them.

use std::fs;

const HEADERS: [(&str, &str); 2] = [
    ("include/halfcl_convert.h", include_str!(concat!(env!("OUT_DIR"), "/halfcl_convert.h"))),
    ("include/halfcl.h", include_str!(concat!(env!("OUT_DIR"), "/halfcl.h"))),
];

/// What follows this in a header is macros, which are no part of the ABI.
const CHECKS: &str = "/* The checks of scalars. */";

fn assert_file_is(path: &str, wanted: &str) {
    if std::env::var_os("HALFCL_UPDATE").is_some() && fs::read_to_string(path).ok().as_deref() != Some(wanted) {
        fs::write(path, wanted).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == wanted, "{path} is stale; if the change is meant, run `make headers`");
}

#[test]
fn the_headers_are_not_stale() {
    HEADERS.iter().for_each(|(path, generated)| assert_file_is(path, generated));
}

/// Each declaration on one line, without its comment.
fn declarations() -> Vec<String> {
    let lines = HEADERS.iter().flat_map(|(_, text)| text.split_once(CHECKS).unwrap().0.lines()).map(str::trim);
    let is_code = |line: &&str| !line.starts_with(['/', '*']) && !line.starts_with("extern") && !line.contains("//");
    let (directives, code): (Vec<&str>, Vec<&str>) = lines.filter(is_code).partition(|line| line.starts_with('#'));
    let is_constant = |line: &&str| line.starts_with("#define HALFCL_") && !line.contains("_VERSION");
    let code = code.join(" ");
    let statements = code.split_inclusive(';').map(str::trim).filter(|statement| !statement.is_empty());
    directives.into_iter().filter(is_constant).chain(statements).map(String::from).collect()
}

#[test]
fn the_abi_is_the_committed_one() {
    assert_file_is("tests/abi.txt", &(declarations().join("\n") + "\n"));
}

#[test]
fn everything_in_the_first_release_is_still_declared_as_it_was() {
    let declarations = declarations();
    for released in include_str!("abi-0.1.0.txt").lines() {
        assert!(declarations.iter().any(|line| line == released), "programs built against 0.1.0 need: {released}");
    }
}

#[test]
fn every_function_with_a_scalar_has_a_macro_that_checks_it() {
    let text = HEADERS.map(|(_, text)| text).concat().replace("\\\n", "");
    for declaration in declarations() {
        let Some((before, parameters)) = declaration.split_once('(') else { continue };
        let count = |ty| {
            parameters.split(", ").filter(|each| each.split(' ').next() == Some(ty) && !each.contains('*')).count()
        };
        let name = before.rsplit([' ', '*']).next().unwrap();
        let start = format!("#define {}_ARGUMENTS_(", name.to_uppercase());
        let definition = text.lines().find(|line| line.starts_with(&start)).unwrap_or_default();
        assert_eq!(definition.matches("HALFCL_VALUE_(").count(), count("float") + count("double"), "{name}");
        assert_eq!(definition.matches("HALFCL_BITS_(").count(), count("uint16_t"), "{name}");
    }
}
