//! A project's language and test command, from the manifests in its root.

use super::library::files_in;
use crate::syntax::json;
use crate::workspace::files;
use std::path::Path;

/// Empty where it is not known.
#[derive(Debug, Clone, Default)]
pub struct Toolchain {
    pub language: &'static str,
    pub test_command: String,
}

struct Root<'p>(&'p Path);

impl Toolchain {
    /// Of several manifests, the first that gives a test command counts.
    pub fn detect(root: &Path) -> Self {
        let root = Root(root);
        let mut found: Vec<_> = [Root::compiled, Root::python, Root::scripted, Root::javascript]
            .into_iter()
            .filter_map(|detect| detect(&root))
            .collect();
        found.sort_by_key(|toolchain| toolchain.test_command.is_empty());
        let mut best = found.into_iter().next().unwrap_or_default();
        let is_test_rule = |line: &str| line.starts_with("test:");
        if best.test_command.is_empty() && root.text("Makefile").lines().any(is_test_rule) {
            best.test_command = "make test".into();
        }
        best
    }

    fn of(language: &'static str, test_command: impl Into<String>) -> Option<Self> {
        Some(Self { language, test_command: test_command.into() })
    }
}

impl Root<'_> {
    fn has(&self, name: &str) -> bool {
        self.0.join(name).exists()
    }

    /// Empty for a file that cannot be read: detection is only a convenience.
    fn text(&self, name: &str) -> String {
        files::read_text(&self.0.join(name), name).ok().flatten().unwrap_or_default().body
    }

    /// The value that goes with the first of these files that exists.
    fn first<T: Copy>(&self, signs: &[(&str, T)]) -> Option<T> {
        signs.iter().find(|(name, _)| self.has(name)).map(|(_, value)| *value)
    }

    fn compiled(&self) -> Option<Toolchain> {
        let jvm = if self.has("src/main/kotlin") { "Kotlin" } else { "Java" };
        let maven = if self.has("mvnw") { "./mvnw test" } else { "mvn test" };
        let gradle = if self.has("gradlew") { "./gradlew test" } else { "gradle test" };
        let known = self.first(&[
            ("Cargo.toml", ("Rust", "cargo test")),
            ("go.mod", ("Go", "go test ./...")),
            ("pom.xml", (jvm, maven)),
            ("build.gradle.kts", (jvm, gradle)),
            ("build.gradle", (jvm, gradle)),
            ("mix.exs", ("Elixir", "mix test")),
            ("Package.swift", ("Swift", "swift test")),
        ]);
        let is_dotnet = || ["csproj", "sln"].iter().any(|kind| !files_in(self.0, kind).is_empty());
        let (language, command) = known.or_else(|| is_dotnet().then_some(("C#", "dotnet test")))?;
        Toolchain::of(language, command)
    }

    fn python(&self) -> Option<Toolchain> {
        let manifests =
            ["pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "requirements-dev.txt"];
        manifests.iter().find(|name| self.has(name))?;
        let uses_pytest =
            ["pytest.ini", "conftest.py", "tests/conftest.py"].iter().any(|name| self.has(name))
                || manifests.iter().any(|name| self.text(name).contains("pytest"));
        let runner = self.first(&[("uv.lock", "uv run "), ("poetry.lock", "poetry run ")]);
        let command = match uses_pytest {
            true => "pytest",
            false if self.has("manage.py") => "python manage.py test",
            false => return Toolchain::of("Python", ""),
        };
        Toolchain::of("Python", [runner.unwrap_or_default(), command].concat())
    }

    fn scripted(&self) -> Option<Toolchain> {
        let language = self.first(&[("Gemfile", "Ruby"), ("composer.json", "PHP")])?;
        let command = self.first(&[
            (".rspec", "bundle exec rspec"),
            ("bin/rails", "bin/rails test"),
            ("phpunit.xml", "vendor/bin/phpunit"),
            ("phpunit.xml.dist", "vendor/bin/phpunit"),
        ]);
        Toolchain::of(language, command.unwrap_or_default())
    }

    fn javascript(&self) -> Option<Toolchain> {
        if !self.has("package.json") {
            return self.has("deno.json").then(|| Toolchain::of("TypeScript", "deno test"))?;
        }
        let language = if self.has("tsconfig.json") { "TypeScript" } else { "JavaScript" };
        let manifest = json::parse(&self.text("package.json")).unwrap_or_default();
        // `npm init` writes a script that only fails.
        let script = manifest["scripts"]["test"].as_str();
        if script.is_none_or(|script| script.contains("no test specified")) {
            return Toolchain::of(language, "");
        }
        let declared = manifest["packageManager"].as_str().unwrap_or_default();
        let managers = [
            ("pnpm", "pnpm-lock.yaml", "pnpm test"),
            ("yarn", "yarn.lock", "yarn test"),
            ("bun", "bun.lock", "bun run test"),
            ("bun", "bun.lockb", "bun run test"),
        ];
        let used = managers.iter().find(|(name, lock, _)| match declared {
            "" => self.has(lock),
            _ => declared.starts_with(name),
        });
        Toolchain::of(language, used.map_or("npm test", |(.., command)| command))
    }
}
