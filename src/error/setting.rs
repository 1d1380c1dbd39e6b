//! Environment variables that name a choice.

use super::*;

/// Reads an environment variable that names one of `choices`, in any letter case. Empty counts as unset.
pub fn setting<T: Copy>(variable: &'static str, choices: &[(&str, T)]) -> Result<Option<T>> {
    let value = std::env::var_os(variable).unwrap_or_default();
    let value = value.to_string_lossy();
    let word = value.trim().replace(['-', '_'], "");
    if word.is_empty() {
        return Ok(None);
    }
    let found = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(&word));
    found.map(|&(_, choice)| Some(choice)).ok_or_else(|| {
        let names: Vec<&str> = choices.iter().map(|&(name, _)| name).collect();
        let cause = format!(" is \"{value}\", but must be one of: {}", names.join(", "));
        Error::about(variable, HALFCL_INVALID_SETTING, cause)
    })
}
