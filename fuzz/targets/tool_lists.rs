#![no_main]

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (tools, disallowed) = input.split_once('|').unwrap_or((input, ""));
    agentgen::fuzzing::tool_lists(tools, disallowed, input.len() as u8);
});
