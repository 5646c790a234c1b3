//! The `permutant` command.

fn main() -> std::process::ExitCode {
    // Windows shells leave wildcards to the program.
    permutant_cli::run(wild::args_os()).into()
}
