//! Shell completions and the manual page, both made from the command line's definition.

use clap::{Command, CommandFactory};
use clap_complete::Shell;
use clap_mangen::Man;

use super::{Cli, Exit, console};
use crate::error::Result;

pub const EXAMPLES: &str = "\
Examples:
  krmwasm run app                     Render the package in place
  krmwasm run -r --check --diff       Check every package, in CI
  krmwasm build overlays/prod         Print a kustomization's resources
  krmwasm explain app Deployment/web  Show which step set each field

Exit codes:
  0  success                            2  wrong usage
  1  a function or the input failed     3  --check found changes";

pub fn completions(shell: Shell) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "krmwasm", &mut script);
    console::out(script).map(|()| Exit::Success)
}

/// One page for every command, so that there is one file to install.
pub fn man_page() -> Result<Exit> {
    let mut top = Cli::command().disable_help_subcommand(true);
    top.build();
    let (man, mut page) = (Man::new(top.clone()), Vec::new());
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    man.render_synopsis_section(&mut page)?;
    man.render_options_section(&mut page)?;
    write_examples(&top, &mut page);
    top.get_subcommands().try_for_each(|command| write_command(command, &mut page))?;
    console::out(page).map(|()| Exit::Success)
}

fn write_command(command: &Command, page: &mut Vec<u8>) -> Result<()> {
    if command.is_hide_set() || command.get_name() == "help" {
        return Ok(());
    }
    let (man, mut sections) = (Man::new(command.clone()), Vec::new());
    man.render_description_section(&mut sections)?;
    man.render_synopsis_section(&mut sections)?;
    man.render_options_section(&mut sections)?;
    let title = command.get_bin_name().unwrap_or_default().to_uppercase();
    page.extend(format!(".SH \"{title}\"\n").bytes());
    page.extend(String::from_utf8_lossy(&sections).replace("\n.SH ", "\n.SS ").bytes());
    write_examples(command, page);
    command.get_subcommands().try_for_each(|command| write_command(command, page))
}

/// Unfilled, to keep their columns.
fn write_examples(command: &Command, page: &mut Vec<u8>) {
    if let Some(examples) = command.get_after_help() {
        let text = examples.to_string().replace('\\', "\\e").replace('-', "\\-");
        page.extend(format!(".PP\n.nf\n{}\n.fi\n", text.replace('\'', "\\(aq")).bytes());
    }
}
