//! The syntax of a case's `converter`.

/// The placeholder for the reference.
pub(crate) const INPUT: &str = "{input}";
/// The placeholder for the path at which the converter writes the candidate.
pub(crate) const OUTPUT: &str = "{output}";

/// Refuses a command that is not a program followed by arguments with both placeholders.
pub(crate) fn validate(command: &[String]) -> Result<(), String> {
    const EXAMPLE: &str = r#"write a list of arguments such as ["pdftocairo", "-svg", "{input}", "{output}.svg"]"#;
    let Some((program, arguments)) = command.split_first() else {
        return Err(format!("the converter is empty; {EXAMPLE}"));
    };
    if program.contains(INPUT) || program.contains(OUTPUT) {
        return Err(format!("the converter is not run by a shell; {EXAMPLE}"));
    }
    match [INPUT, OUTPUT].iter().find(|wanted| !arguments.iter().any(|argument| argument.contains(*wanted))) {
        Some(missing) => Err(format!("the converter has no {missing}; {EXAMPLE}")),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wrong_command_is_explained() {
        for (command, complaint) in [
            (&[][..], "is empty"),
            (&["convert {input} {output}"], "not run by a shell"),
            (&["convert", "{in}", "{output}"], "has no {input}"),
            (&["convert", "{input}"], "has no {output}"),
        ] {
            let command: Vec<String> = command.iter().map(ToString::to_string).collect();
            assert!(validate(&command).unwrap_err().contains(complaint), "{command:?}");
        }
    }
}
