fn main() -> std::process::ExitCode {
    agentgen::cli::main()
}
