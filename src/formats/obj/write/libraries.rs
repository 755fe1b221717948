//! Writes an OBJ file's material libraries. In those that were opened, only the statements that were edited change.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use bytes::Bytes;

use super::maps::{self, uses_texture_alpha};
use super::outline::line_end_of;
use crate::formats::disk::names::stays_inside;
use crate::formats::disk::output::Output;
use crate::formats::meshes::bake::Coordinates;
use crate::formats::obj::mtl::{picture_name, statement_of};
use crate::formats::obj::parse::logical_lines;
use crate::formats::text::encoding::{self, Decoded};
use crate::formats::{Error, SideFiles, images, text};
use crate::scene::{AlphaMode, Item, MapKind, Material, MaterialId, ObjSource, Owner, Role, Scene, SideFile};

pub(super) type MaterialNames = BTreeMap<MaterialId, String>;

#[derive(Default)]
pub(super) struct Libraries {
    pub names: MaterialNames,
    /// The libraries that go by another name now: the old one and the new one.
    pub renamed: Vec<(String, String)>,
    /// One that the OBJ file has yet to name.
    pub added: Option<String>,
}

/// One of the opened file's libraries, as lines with their ends.
struct Library<'a> {
    name: &'a str,
    file: Arc<SideFile>,
    bytes: Bytes,
    decoded: Decoded,
    /// Each starts with a `newmtl`, but for the first.
    blocks: Vec<Vec<String>>,
    line_end: &'static str,
    /// The statements of textures that were edited, by block. They go in once the old ones' pictures are brought along.
    new_maps: Vec<(usize, maps::Statement)>,
}

/// `opened` is the file that the save patches, its text, and whether that keeps its encoding.
pub(super) fn write(
    scene: &Scene,
    used: &BTreeSet<MaterialId>,
    opened: Option<(&ObjSource, &Decoded, bool)>,
    output: &mut Output,
) -> Result<Libraries, Error> {
    let source = opened.map(|(source, ..)| source);
    let side_files = SideFiles::as_before(source.map(|source| source.source.named_files.clone()).unwrap_or_default());
    let mut libraries = Vec::new();
    if let Some((source, obj, _)) = opened {
        libraries =
            source.libraries.iter().map(|name| Library::read(name, &side_files, obj)).collect::<Result<_, _>>()?;
    }
    let loaded = source.map_or(&[][..], |source| &source.source.loaded.materials[..]);
    let mut result = Libraries { names: name_materials(scene, used, loaded, &libraries), ..Libraries::default() };
    let (mut new_definitions, mut textures) = (String::new(), maps::Files::new());
    // Copies come first, and start from the definitions as the file has them.
    for (id, name) in result.names.iter().rev() {
        let (material, is_own) = (&*scene.materials[id.index()], id.index() < loaded.len());
        let is_gone = scene.is_gone(Owner::Material, id.index());
        if is_own && !is_gone && *material == *loaded[id.index()] {
            continue;
        }
        let origin =
            material.provenance.origin().zip(source).filter(|(origin, source)| origin.source == source.source.id);
        let defined = origin.and_then(|(origin, source)| {
            let (library, defined_as) = source.definitions[origin.index].as_ref()?;
            Some((*library, libraries[*library].find(defined_as)?, &*loaded[origin.index]))
        });
        if let Some((library, mut block, old)) = defined {
            let library = &mut libraries[library];
            if is_gone {
                library.blocks[block].clear();
                continue;
            }
            if !is_own {
                library.blocks.push(library.blocks[block].clone());
                block = library.blocks.len() - 1;
            }
            library.edit_maps(block, [old, material], &mut textures, output)?;
            library.edit(block, name, [old, material], output);
        } else if !is_gone {
            new_definitions.insert_str(0, &definition(name, material, &mut textures, output)?);
        }
    }
    let keeps_encoding = opened.is_some_and(|(.., keeps)| keeps);
    let obj = opened.map(|(_, obj, _)| obj).filter(|obj| keeps_encoding && obj.is_in_code_page());
    for library in &mut libraries {
        let is_untouched = |library: &Library| {
            library.text() == library.decoded.text()
                && library.new_maps.is_empty()
                && (keeps_encoding || !library.decoded.is_in_code_page())
        };
        let folder = library.folder();
        let appended = if folder.is_empty() { std::mem::take(&mut new_definitions) } else { String::new() };
        if output.is_at_home && appended.is_empty() && is_untouched(library) && library.file.state().path.is_file() {
            output.keep(&library.file);
            continue;
        }
        library.bring_pictures(&side_files, output)?;
        library.add_new_maps();
        library.append(appended.lines());
        let name = if is_untouched(library) {
            output.side_file(&library.name.replace("\\ ", " "), &library.bytes)?
        } else {
            // Its names must be spelled as in the OBJ file.
            let spelling = obj.filter(|_| library.bytes.is_ascii()).or(keeps_encoding.then_some(&library.decoded));
            output.side_file(&format!("{folder}{}.mtl", output.stem()), &encoded(library.text(), spelling))?
        };
        result.renamed.extend((name != library.name.replace('\\', "/")).then(|| (library.name.to_owned(), name)));
    }
    if !new_definitions.is_empty() {
        result.added = Some(output.side_file(&format!("{}.mtl", output.stem()), &encoded(new_definitions, obj))?);
    }
    Ok(result)
}

fn encoded(text: String, spelling: Option<&Decoded>) -> Vec<u8> {
    spelling.and_then(|spelling| spelling.encode(&text)).unwrap_or_else(|| text.into_bytes())
}

/// For the materials in use, and all of the opened file's. One that keeps its name keeps it exactly.
fn name_materials(
    scene: &Scene,
    used: &BTreeSet<MaterialId>,
    loaded: &[Arc<Item<Material>>],
    libraries: &[Library],
) -> MaterialNames {
    let defined = libraries.iter().flat_map(|library| &library.blocks[1..]).map(|block| statement(&block[0]).1);
    let mut taken: BTreeSet<_> = defined.chain(loaded.iter().map(|material| material.name().to_owned())).collect();
    taken.extend(["", "None", "(null)"].map(String::from));
    let mut name_of = |id: MaterialId| {
        let wanted = scene.materials[id.index()].name();
        if loaded.get(id.index()).is_some_and(|material| material.name() == wanted) {
            return wanted.to_owned();
        }
        let mut name = text::one_line(wanted);
        while !taken.insert(name.clone()) {
            name = format!("{}_{id}", if name.is_empty() { "material" } else { &name });
        }
        name
    };
    let ids: BTreeSet<_> = (0..loaded.len()).map(MaterialId::at).chain(used.iter().copied()).collect();
    ids.into_iter().map(|id| (id, name_of(id))).collect()
}

fn statement(line: &str) -> (String, String) {
    logical_lines(line.as_bytes()).next().map(|(_, line)| statement_of(&line)).unwrap_or_default()
}

/// A statement with one file's name replaced, where that first stands whole.
pub(super) fn with_name_replaced(line: &str, old: &str, new: &str) -> String {
    let places = line.rmatch_indices(old).map(|(at, _)| at);
    let is_edge = |letter: Option<char>| letter.is_none_or(|letter| letter.is_whitespace() || letter == '"');
    let is_word =
        |&at: &usize| at > 0 && is_edge(line[..at].chars().last()) && is_edge(line[at + old.len()..].chars().next());
    places
        .filter(is_word)
        .last()
        .map_or(line.to_owned(), |at| format!("{}{new}{}", &line[..at], &line[at + old.len()..]))
}

impl<'a> Library<'a> {
    /// As it is on disk now, so that what another program has changed in it stays.
    fn read(name: &'a str, side_files: &SideFiles, obj: &Decoded) -> Result<Self, Error> {
        let file = side_files.find(name, Role::Library)?;
        let bytes = file.read_newest()?;
        let decoded = encoding::decode_beside(&bytes, obj.encoding);
        let starts: Vec<_> = logical_lines(&decoded.utf8).map(|(start, _)| start).chain([decoded.utf8.len()]).collect();
        let mut blocks = vec![Vec::new()];
        for line in starts.windows(2).map(|span| String::from_utf8_lossy(&decoded.utf8[span[0]..span[1]])) {
            blocks.extend((statement(&line).0 == "newmtl").then(Vec::new));
            let last = blocks.len() - 1;
            blocks[last].push(line.into_owned());
        }
        Ok(Self { name, file, bytes, line_end: line_end_of(&decoded.utf8), decoded, blocks, new_maps: Vec::new() })
    }

    fn text(&self) -> String {
        let lines: Vec<_> = self.blocks.iter().flatten().collect();
        // The file's last line may have had no end.
        let ended = |(index, line): (usize, &&String)| {
            let needs_end = index + 1 < lines.len() && !line.ends_with(['\n', '\r']);
            format!("{line}{}", if needs_end { self.line_end } else { "" })
        };
        lines.iter().enumerate().map(ended).collect()
    }

    /// Where it goes within the model's folder, with a slash at the end unless that is the folder itself.
    fn folder(&self) -> String {
        let name = self.name.replace("\\ ", " ").replace('\\', "/");
        let folder = name.trim_start_matches("./").rsplit_once('/').filter(|_| stays_inside(&name));
        folder.map_or(String::new(), |(folder, _)| format!("{folder}/"))
    }

    fn append<'l>(&mut self, lines: impl Iterator<Item = &'l str>) {
        self.blocks.push(lines.map(|line| format!("{line}{}", self.line_end)).collect());
    }

    /// The block that defines a material, unless that is not there any more.
    fn find(&self, name: &str) -> Option<usize> {
        (1..self.blocks.len()).find(|&index| self.blocks[index].first().is_some_and(|line| statement(line).1 == name))
    }

    /// Takes out the statements of the textures that differ, and writes the files of the new ones.
    fn edit_maps(
        &mut self,
        index: usize,
        [old, new]: [&Item<Material>; 2],
        files: &mut maps::Files,
        output: &mut Output,
    ) -> Result<(), Error> {
        let is_rescaled = |kind: MapKind| kind == MapKind::Normal && old.normal_scale != new.normal_scale;
        let differs = |kind: MapKind| old.map(kind) != new.map(kind) || (is_rescaled(kind) && new.map(kind).is_some());
        let finish = new
            .map(MapKind::MetallicRoughness)
            .is_none()
            .then_some((MapKind::MetallicRoughness, &["map_Pr", "map_Pm"][..]));
        for (_, keywords) in maps::WRITTEN.into_iter().chain(finish).filter(|&(kind, _)| differs(kind)) {
            self.blocks[index]
                .retain(|line| !keywords.iter().any(|keyword| statement(line).0.eq_ignore_ascii_case(keyword)));
        }
        if [MapKind::MetallicRoughness, MapKind::Occlusion]
            .into_iter()
            .any(|kind| differs(kind) && new.map(kind).is_some())
        {
            output.warnings.add("OBJ can't hold an edited roughness, metallic or occlusion texture");
        }
        self.new_maps
            .extend(maps::statements(new, differs, files, output)?.into_iter().map(|statement| (index, statement)));
        Ok(())
    }

    fn add_new_maps(&mut self) {
        let up = "../".repeat(self.folder().matches('/').count());
        for (index, (start, file)) in std::mem::take(&mut self.new_maps) {
            insert(&mut self.blocks[index], format!("{start} {up}{file}{}", self.line_end));
        }
    }

    /// Changes a definition's name and numbers from those of the material `old` to those of `new`.
    fn edit(&mut self, index: usize, name: &str, [old, new]: [&Item<Material>; 2], output: &Output) {
        let (block, end) = (&mut self.blocks[index], self.line_end);
        if name != old.name() {
            block[0] = format!("newmtl {name}{end}");
        }
        let find = |block: &[String], keyword: &str| {
            block.iter().rposition(|line| statement(line).0 == keyword.to_lowercase())
        };
        let set = |block: &mut Vec<String>, keyword: &str, value: &str| {
            let line = format!("{keyword} {value}{end}");

            match find(block, keyword) {
                Some(at) => block[at] = line,
                None => insert(block, line),
            }
        };
        // Beside a texture, the file's own number had no effect.
        let has_lost = |kind: MapKind| old.map(kind).is_some() && new.map(kind).is_none();
        let counts_again = |keyword: &str| match keyword {
            "Kd" => has_lost(MapKind::BaseColor),
            "Ke" => has_lost(MapKind::Emissive),
            "Pr" | "Pm" => has_lost(MapKind::MetallicRoughness),
            _ => false,
        };
        for ((keyword, value), _) in
            factors(new).into_iter().zip(factors(old)).filter(|(new, old)| new != old || counts_again(new.0))
        {
            set(block, keyword, &value);
            if keyword == "d" && find(block, "Tr").is_some() {
                set(block, "Tr", &(1.0 - opacity(new)).to_string());
            }
        }
        let tint = |material: &Material| material.map(MapKind::BaseColor).map(|_| material.base_color.truncate());
        if tint(new).is_some_and(|tint| tint != glam::Vec3::ONE) && tint(new) != tint(old) {
            output.warnings.add("a texture's tint is saved as Kd, which raypick doesn't apply beside map_Kd");
        }
        if new.alpha_mode == AlphaMode::Opaque && old.alpha_mode != AlphaMode::Opaque {
            block.retain(|line| statement(line).0 != "map_d");
        } else if old.alpha_mode == AlphaMode::Opaque && uses_texture_alpha(new) && find(block, "map_d").is_none() {
            let color = find(block, "map_Kd").map(|at| statement(&block[at]).1);
            if let Some(color) = color {
                set(block, "map_d", &color);
            }
        }
    }

    /// Makes sure that the saved library finds every picture that the opened one did.
    fn bring_pictures(&mut self, side_files: &SideFiles, output: &mut Output) -> Result<(), Error> {
        let (side_files, folder) = (side_files.of_library(self.name, &self.file), self.folder());
        for line in self.blocks.iter_mut().flatten() {
            let (keyword, rest) = statement(line);
            let Some(name) = picture_name(&keyword, &rest, &side_files) else { continue };
            let Ok(file) = side_files.find(&name, Role::Picture) else { continue };
            if !images::may_copy(&name, &file) {
                if !output.is_at_home {
                    output.warnings.add(format!("{name} is no picture that raypick knows, and is not brought along"));
                }
                continue;
            }
            let is_absolute = name.contains(':') || name.starts_with(['/', '\\']);
            let from_model = format!("{}{name}", if is_absolute { "" } else { &folder });
            let Some(placed) = output.picture((&from_model, &from_model.replace("\\ ", " ")), &file, true)? else {
                continue;
            };
            let up = "../".repeat(folder.matches('/').count());
            let from_library = placed.strip_prefix(&folder).map_or(format!("{up}{placed}"), str::to_owned);
            if from_library != name.replace('\\', "/") {
                *line = with_name_replaced(line, &name, &from_library);
            }
        }
        Ok(())
    }
}

/// After the block's last statement.
fn insert(block: &mut Vec<String>, line: String) {
    let last = block.iter().rposition(|line| statement(line).0.starts_with(char::is_alphabetic)).unwrap_or(0);
    block.insert(last + 1, line);
}

fn opacity(material: &Material) -> f32 {
    if material.alpha_mode == AlphaMode::Blend { material.base_color.w } else { 1.0 }
}

fn factors(material: &Material) -> [(&'static str, String); 6] {
    [
        ("Kd", Coordinates::Narrow(material.base_color.truncate()).to_string()),
        ("Ke", Coordinates::Narrow(material.emissive * material.emissive_strength).to_string()),
        ("d", opacity(material).to_string()),
        ("Ns", (2.0 / material.roughness.powi(4) - 2.0).clamp(0.0, 1000.0).to_string()),
        ("Pr", material.roughness.to_string()),
        ("Pm", material.metallic.to_string()),
    ]
}

/// A whole `newmtl`.
fn definition(name: &str, material: &Material, files: &mut maps::Files, output: &mut Output) -> Result<String, Error> {
    let mut text = format!("newmtl {name}\n");
    text.extend(factors(material).map(|(keyword, value)| format!("{keyword} {value}\n")));
    text += "illum 2\n";
    text.extend(
        maps::statements(material, |_| true, files, output)?.iter().map(|(start, file)| format!("{start} {file}\n")),
    );
    Ok(text)
}
