//! Times commands in turn, so that a slow moment of the machine hits them all alike.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

pub enum Work {
    Program(Vec<String>),
    Call(Box<dyn Fn()>),
}

pub struct Case {
    pub name: &'static str,
    pub folder: PathBuf,
    pub work: Work,
    /// A file in `folder` that is standard input.
    pub stdin: Option<&'static str>,
    /// What it writes in `folder`. It must exist after each run, and is moved away before the next.
    pub output: Option<&'static str>,
    /// Findings are a result too, for a linter.
    pub highest_exit_code: i32,
    /// The row of the `cp -r` that it is compared with.
    pub floor: usize,
}

pub struct Bench {
    pub home: PathBuf,
    pub path: String,
}

impl Bench {
    /// Each case's median, over `rounds` runs after one to warm the caches.
    pub fn medians(&self, cases: &[Case], rounds: usize) -> Vec<Duration> {
        let mut times = vec![Vec::new(); cases.len()];
        for round in 0..=rounds {
            for (case, times) in cases.iter().zip(&mut times) {
                // A run of seconds varies little, and is repeated only three times.
                if times.len() < 3 || times[0] < Duration::from_millis(1500) {
                    times.extend(Some(self.run(case, &[])).filter(|_| round > 0));
                }
            }
        }
        times.iter_mut().for_each(|times| times.sort());
        times.iter().map(|times| times[times.len() / 2]).collect()
    }

    pub fn peak_mebibytes(&self, case: &Case) -> Option<f64> {
        let Work::Program(_) = case.work else { return None };
        let log = self.home.join("peak");
        self.run(case, &["/usr/bin/time", "--quiet", "--format=%M", "--output", log.to_str()?]);
        Some(fs::read_to_string(log).ok()?.trim().parse::<f64>().ok()? / 1024.0)
    }

    pub fn command(&self, folder: &Path, words: &[&str]) -> Command {
        let mut command = Command::new(words[0]);
        command
            .args(&words[1..])
            .current_dir(folder)
            .env_clear()
            .env("HOME", &self.home)
            .env("PATH", &self.path);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        command
    }

    fn run(&self, case: &Case, wrapper: &[&str]) -> Duration {
        let start;
        match &case.work {
            Work::Program(words) => {
                let words: Vec<_> =
                    wrapper.iter().copied().chain(words.iter().map(String::as_str)).collect();
                let mut command = self.command(&case.folder, &words);
                if let Some(name) = case.stdin {
                    command.stdin(File::open(case.folder.join(name)).unwrap());
                }
                start = Instant::now();
                let code = command.status().unwrap().code();
                assert!(
                    code.is_some_and(|code| code <= case.highest_exit_code),
                    "{} ended with {code:?}",
                    case.name
                );
            }
            Work::Call(call) => {
                start = Instant::now();
                call();
            }
        }
        let time = start.elapsed();
        if let Some(output) = case.output {
            // Deleting would slow the next run: ext4 is careful about reusing an inode soon.
            let aside = tempfile::tempdir_in(&self.home).unwrap().keep();
            fs::rename(case.folder.join(output), aside.join("output"))
                .unwrap_or_else(|_| panic!("{} wrote no {output}", case.name));
            Command::new("sync").arg("--file-system").arg(&self.home).status().unwrap();
        }
        time
    }
}
