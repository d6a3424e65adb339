#![no_main]

libfuzzer_sys::fuzz_target!(|command: &str| agentgen::fuzzing::shell(command));
