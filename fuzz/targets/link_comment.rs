#![no_main]

libfuzzer_sys::fuzz_target!(|comment: &str| {
    agentgen::fuzzing::link_comment(comment, agentgen::Harness::Claude);
    agentgen::fuzzing::link_comment(comment, agentgen::Harness::Codex);
});
