//! Finds and reads the files of a team, and hands their text to its format.

use crate::agent::Harness;
use crate::formats::Format;
use crate::formats::team::{
    Folder, FolderReader, InputFile, Layout, Packing, Place, Reader, Unpacked, Unpacking, Writer,
};
use crate::report::{Diagnostic, Finding};
use crate::syntax::text::Text;
use crate::workspace::{AgentFile, Project, Side, files};
use std::collections::HashSet;
use std::path::{Path, PathBuf};

/// A file or folder that holds agents.
pub struct Container<'a> {
    pub project: &'a Project,
    /// Absolute, or `-`.
    pub path: &'a Path,
    pub stdin: Option<&'a [u8]>,
    /// Let keys take effect that have none in the container.
    pub may_widen: bool,
}

/// A folder's manifest, with its paths made absolute and checked.
struct Listing {
    name: Option<String>,
    places: Vec<Result<PathBuf, Diagnostic>>,
}

/// The team format that a path is in, if any.
pub fn format_of(path: &Path) -> Option<Format> {
    // A folder that is also a project stands for the project's agents.
    let owns = |reader: &FolderReader| {
        path.ends_with(reader.manifest)
            || (path.join(reader.manifest).is_file() && !path.join(".claude/agents").exists())
    };
    let as_folder = Format::all().find(|format| format.folder_reader().is_some_and(owns));
    as_folder.or_else(|| Format::of_extension(path).filter(|_| !path.is_dir()))
}

/// The file or folder to write without `--out`. A project that has the manifest is the team.
pub fn default_path(writer: &Writer, project: &Project) -> PathBuf {
    match writer.layout {
        Layout::Folder { manifest: Some(manifest), .. }
            if project.root.join(manifest.path).is_file() =>
        {
            project.root.clone()
        }
        _ => (writer.default_path)(project),
    }
}

/// The reader for a folder that has a plugin's manifest.
pub fn plugin_reader(root: &Path) -> Option<&'static FolderReader> {
    Format::all()
        .filter_map(Format::folder_reader)
        .find(|reader| root.join(reader.manifest).is_file())
}

/// The files and folders that hold a plugin's agents. A broken manifest counts as an empty one.
pub fn plugin_agents(root: &Path) -> Vec<PathBuf> {
    let listing = plugin_reader(root).and_then(|reader| {
        let own = Listing::read(reader, root, "");
        own.or_else(|_| Listing::of(reader, root, None, "")).ok()
    });
    listing.into_iter().flat_map(|listing| listing.places).flatten().collect()
}

impl Container<'_> {
    pub(super) fn unpack(&self, reader: &Reader) -> Result<Vec<Unpacking>, Diagnostic> {
        let read = match &reader.packing {
            Packing::Folder(reader) => return self.unpack_folder(reader),
            Packing::OneFile { read, .. } => read,
        };
        let shown = self.project.show(self.path);
        let text = match self.stdin {
            Some(bytes) => Text::decode(bytes),
            None => files::read_text(self.path, &shown)?.ok_or_else(|| {
                Diagnostic::error("unreadable", &shown, "it does not exist")
                    .help("name the team's file")
            })?,
        };
        let agents =
            read(&InputFile { text: &text, shown: &shown, stem: "", may_widen: self.may_widen })?;
        let placed = |agent: Unpacking| Ok(Unpacked { path: self.path.into(), ..agent? });
        Ok(agents.into_iter().map(placed).collect())
    }

    fn unpack_folder(&self, reader: &FolderReader) -> Result<Vec<Unpacking>, Diagnostic> {
        let (project, path) = (self.project, self.path);
        let depth = Path::new(reader.manifest).components().count();
        let root =
            path.ancestors().nth(depth).filter(|_| path.ends_with(reader.manifest)).unwrap_or(path);
        if !root.is_dir() {
            return Err(Diagnostic::error("unreadable", &project.show(root), "it is not a folder")
                .help("name the plugin's folder"));
        }
        let listing = Listing::read(reader, root, &project.show(&root.join(reader.manifest)))?;
        let is_in_project = !project.is_global && root.starts_with(&project.root);
        let from_anywhere =
            if is_in_project { project.show(root) } else { files::with_slashes(root) };
        let folder = Folder {
            name: listing
                .name
                .unwrap_or_else(|| root.file_name().unwrap_or_default().to_string_lossy().into()),
            path: if from_anywhere.is_empty() { ".".into() } else { from_anywhere },
            is_in_project,
        };
        let read = |file: &AgentFile| {
            let text = Text::decode(&file.read()?.bytes);
            let input = InputFile {
                text: &text,
                shown: &file.shown,
                stem: &file.stem,
                may_widen: self.may_widen,
            };
            Ok((reader.read)(&input, &folder)?
                .map(|agent| Unpacked { path: file.path.clone(), ..agent }))
        };
        let (mut agents, mut seen) = (Vec::new(), HashSet::new());
        for place in listing.places {
            match place.map(|path| files_at(project, path)) {
                Ok(side) => {
                    agents.extend(side.diagnostics.into_iter().map(Err));
                    let new = side.files.iter().filter(|file| seen.insert(file.path.clone()));
                    agents.extend(new.filter_map(|file| read(file).transpose()));
                }
                Err(error) => agents.push(Err(error)),
            }
        }
        Ok(agents)
    }
}

impl Listing {
    fn read(reader: &FolderReader, root: &Path, shown: &str) -> Result<Self, Diagnostic> {
        let text = files::read_text(&root.join(reader.manifest), shown)?;
        Self::of(reader, root, text.as_ref().map(|text| text.body.as_str()), shown)
    }

    fn of(
        reader: &FolderReader,
        root: &Path,
        text: Option<&str>,
        shown: &str,
    ) -> Result<Self, Diagnostic> {
        let index = (reader.index)(text, shown)?;
        let locate = |finding: Finding| {
            let help = "write a path from the plugin's folder, such as \"./agents/reviewer.md\"";
            Diagnostic::at(shown, text.unwrap_or_default(), finding.help(help))
        };
        let places = index.places.into_iter().map(|place| checked(place?, root));
        Ok(Self { name: index.name, places: places.map(|place| place.map_err(locate)).collect() })
    }
}

fn checked(place: Place, root: &Path) -> Result<PathBuf, Finding> {
    let path = files::normalized(&root.join(place.path));
    let Some(span) = place.listed_at else { return Ok(path) };
    let message = if !files::resolved(&path).starts_with(files::resolved(root)) {
        "this path leads outside the plugin"
    } else if !path.is_file() && !path.is_dir() {
        "this path is no file or folder"
    } else {
        return Ok(path);
    };
    Err(Finding::error("invalid-manifest", span, message))
}

fn files_at(project: &Project, path: PathBuf) -> Side {
    let mut side = Side::in_folder(project, Harness::Claude, path.clone());
    for file in side.files.iter_mut().filter(|file| file.path == path) {
        file.stem = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    }
    side
}
