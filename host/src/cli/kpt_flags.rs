//! kpt's global flags, which mean nothing here and may stand anywhere around `fn`.

use std::ffi::OsString;

const SWITCHES: [&str; 8] = [
    "--truncate-output",
    "--stack-trace",
    "--add_dir_header",
    "--alsologtostderr",
    "--logtostderr",
    "--one_output",
    "--skip_headers",
    "--skip_log_headers",
];
const WITH_VALUES: [&str; 9] = [
    "--v",
    "--kubeconfig",
    "--log-flush-frequency",
    "--log_backtrace_at",
    "--log_dir",
    "--log_file",
    "--log_file_max_size",
    "--stderrthreshold",
    "--vmodule",
];

/// The arguments of an `fn` command without those flags. Any other command's stay as they are.
pub fn without_global_flags(args: Vec<OsString>) -> Vec<OsString> {
    let (mut kept, mut rest) = (Vec::new(), &args[..]);
    while let [first, after @ ..] = rest {
        let word = first.to_str().unwrap_or_default();
        if word == "--" {
            break;
        }
        let next = after.first().and_then(|next| next.to_str());
        let length = flag_length(word, next.unwrap_or_default());
        kept.extend((length == 0).then(|| first.clone()));
        rest = rest.get(length.max(1)..).unwrap_or_default();
    }
    kept.extend_from_slice(rest);
    if kept.get(1).is_some_and(|command| command == "fn") { kept } else { args }
}

/// How many words a global flag takes up, if `word` starts one. A bare `-v` is our `--verbose`.
fn flag_length(word: &str, next: &str) -> usize {
    let is_level = |text: &str| text.trim_start_matches('=').parse::<u32>().is_ok();
    let name = word.split('=').next().unwrap_or(word);
    if WITH_VALUES.contains(&word) || (word == "-v" && is_level(next)) {
        return 2;
    }
    let is_whole = word.strip_prefix("-v").is_some_and(is_level);
    usize::from(is_whole || SWITCHES.contains(&name) || WITH_VALUES.contains(&name))
}
