//! The one table of commands. The menus, the shortcuts, the palette and the shortcut sheet are all made from it.

mod needs;
pub(super) mod run;
mod shortcut;
pub(super) mod synonyms;

pub(crate) use shortcut::{Shortcut, with_system_keys};

use super::{Direction, NewLight, OriginPlace, PivotKind, Side, Snap, ToolKind, Way};
use crate::geom::VolumeKind;
use crate::pick::Mode;
use crate::render::{Background, BuiltIn, Effect, Shading};
use crate::scene::{Compression, Shape};
use crate::view::DepthBuffer;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Command {
    New,
    Open,
    OpenPath,
    OpenDemo,
    Import,
    ImportAnimations,
    Reload,
    ReloadKeepingEdits,
    ApplyScript,
    ExportScript,
    Save,
    SaveAs,
    ExportSelection,
    ExportColliders,
    ExportLog,
    ExportMarkers,
    ExportMeasurements,
    LoadMarkers,
    CompareWith,
    CompareWithSaved,
    SavePicture,
    Screenshot,
    Quit,
    Undo,
    Redo,
    Repeat,
    History,
    Cut,
    Copy,
    Paste,
    Duplicate,
    Delete,
    Rename,
    Group,
    Unparent,
    Drop,
    Align(usize, Side),
    Distribute(usize),
    Nudge(Way, Direction),
    Turn(Direction),
    Tip,
    Mirror(usize),
    ArrayInLine,
    ArrayInRing,
    LayFlat,
    FitToSize,
    ReplaceByPart,
    UsePivot(PivotKind),
    SetOrigin(OriginPlace),
    ApplyTransform,
    Convert,
    Join,
    SplitByShells,
    SplitByMaterials,
    Repair,
    FixAll,
    Weld,
    RecomputeNormals,
    RemoveSmallShells,
    Limits,
    AlignByMarkers,
    Unshare,
    Flip,
    Extrude,
    Separate,
    CropToSelection,
    CropToSection,
    Hide,
    Isolate,
    ShowAll,
    Lock,
    UnlockAll,
    RenameAnimation,
    DeleteAnimation,
    RenameItem,
    DuplicateMaterial,
    DeleteItem,
    SelectUsers,
    AddVariant,
    RenameVariant,
    DeleteVariant,
    FileSize,
    MergeDuplicates,
    Prune,
    Compress(Compression),
    Embed,
    Cancel,
    UseTool(ToolKind),
    UseSnap(Snap),
    StepGrid(Direction),
    LocalAxes,
    AlignToNormal,
    Add(Shape),
    AddPolygon,
    AddEmpty,
    AddCamera,
    AddLight(NewLight),
    ChooseLibrary,
    AddVolume(VolumeKind),
    FitVolumes,
    SelectAll,
    SelectNone,
    Invert,
    SelectParent,
    SelectConnected,
    SelectCoplanar,
    SelectSameMaterial,
    GoTo,
    CastRay,
    LoadRays,
    CastAgain,
    ShowRays,
    UseMode(Mode),
    SelectThrough,
    LeftDragSelects,
    CopyLog,
    ClearLog,
    FrameSelection,
    FrameAll,
    Orthographic,
    FitPlanes,
    StoreView,
    GiveView,
    EditLens,
    PreviewDepth(Option<DepthBuffer>),
    Working,
    Disagreement,
    SectionOnAxis(usize),
    SectionFacingView,
    SectionOnPolygon,
    FlipSection,
    NoSection,
    FillSection,
    UseShading(Shading),
    UseEnvironment(BuiltIn),
    ChooseEnvironment,
    UseBackground(Background),
    ToneMapping,
    UseEffect(Effect),
    LightPanel,
    NextVariant,
    Wireframe,
    Xray,
    Grid,
    Spheres,
    Skeleton,
    Timeline,
    Library,
    Materials,
    Problems,
    Changes,
    TintChanges,
    Measurements,
    UvView,
    FourViews,
    /// With no direction, back to the usual size.
    TextSize(Option<Direction>),
    Play,
    Loop,
    ToStart,
    ToRest,
    StepFrame(Direction),
    StepKey(Direction),
    StepAnimation(Direction),
    SceneLights,
    Observer,
    SwapObserver,
    Statistics,
    LightTheme,
    LeftPanel,
    RightPanel,
    TypePaths,
    Palette,
    Shortcuts,
    Warnings,
    About,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Menu {
    File,
    Edit,
    Add,
    Select,
    View,
    Help,
}

impl Menu {
    pub const ALL: [Self; 6] = [Self::File, Self::Edit, Self::Add, Self::Select, Self::View, Self::Help];

    pub fn name(self) -> &'static str {
        ["File", "Edit", "Add", "Select", "View", "Help"][self as usize]
    }
}

/// A command, its label, and its shortcuts with spaces between them.
type CommandSpec = (Command, &'static str, &'static str);

/// Commands that stand together in a menu, or in a submenu if the group has a title.
pub(crate) struct MenuGroup {
    pub menu: Menu,
    pub title: &'static str,
    rows: &'static [CommandSpec],
}

impl MenuGroup {
    pub fn commands(&self) -> impl Iterator<Item = Command> {
        self.rows.iter().map(|row| row.0)
    }
}

#[rustfmt::skip]
static TABLE: &[MenuGroup] = {
    use Command::*;
    const fn shading(shading: Shading) -> CommandSpec {
        (UseShading(shading), shading.name(), "")
    }
    const fn group(menu: Menu, title: &'static str, rows: &'static [CommandSpec]) -> MenuGroup {
        MenuGroup { menu, title, rows }
    }
    &[
        group(Menu::File, "", &[
            (New, "New scene", "Ctrl+N"),
            (Open, "Open…", "Ctrl+O"),
            (OpenPath, "Open a typed path…", "Ctrl+L"),
            (Import, "Import…", "Ctrl+I"),
            (ImportAnimations, "Import animations…", ""),
            (LoadRays, "Load rays: a table or a hit log…", ""),
            (LoadMarkers, "Load markers from a table…", ""),
            (Reload, "Reload from disk", "F5"),
            (ReloadKeepingEdits, "Reload and keep my edits", "Shift+F5"),
            (OpenDemo, "Open the demo scene", ""),
        ]),
        group(Menu::File, "", &[
            (Save, "Save", "Ctrl+S"),
            (SaveAs, "Save as…", "Ctrl+Shift+S"),
            (ExportSelection, "Export the selection…", ""),
            (ExportColliders, "Export with colliders…", ""),
            (ExportLog, "Export the hit log…", ""),
            (ExportMarkers, "Export the markers…", ""),
            (ExportMeasurements, "Export the measurements…", ""),
            (SavePicture, "Save a picture…", "Shift+F12"),
            (Screenshot, "Save a screenshot…", "F12"),
        ]),
        group(Menu::File, "Compare", &[
            (CompareWithSaved, "With the saved file", ""),
            (CompareWith, "With another file…", ""),
            (TintChanges, "Tint the changes", ""),
        ]),
        group(Menu::File, "Make smaller", &[
            (FileSize, "File size and textures…", "Shift+Z"),
            (MergeDuplicates, "Merge duplicates", ""),
            (Prune, "Prune what nothing uses", ""),
            (Compress(Compression::Draco), "Compress with Draco", ""),
            (Compress(Compression::Meshopt), "Compress with meshopt", ""),
            (Compress(Compression::None), "No compression", ""),
            (Embed, "Embed side files", ""),
        ]),
        group(Menu::File, "", &[(ExportScript, "Export the edits…", ""), (ApplyScript, "Apply a script…", "")]),
        group(Menu::File, "", &[(TypePaths, "Always type paths", ""), (Quit, "Quit", "Ctrl+Q")]),
        group(Menu::Edit, "", &[
            (Undo, "Undo", "Ctrl+Z"),
            (Redo, "Redo", "Ctrl+Shift+Z Ctrl+Y"),
            (Repeat, "Repeat the last edit", "Shift+R"),
            (History, "History", ""),
            (Cancel, "Cancel", "Escape"),
        ]),
        group(Menu::Edit, "", &[
            (Cut, "Cut", "Ctrl+X"),
            (Copy, "Copy", "Ctrl+C"),
            (Paste, "Paste", "Ctrl+V"),
            (Duplicate, "Duplicate", "Ctrl+D"),
            (Delete, "Delete", "Delete Backspace"),
            (Rename, "Rename…", "F2"),
            (Unshare, "Unlink the light or camera from its copies", ""),
        ]),
        group(Menu::Edit, "", &[
            (Group, "Group", "Ctrl+G"),
            (Unparent, "Move to the top of the tree", "Ctrl+Shift+G"),
            (Drop, "Drop to the surface below", "End"),
        ]),
        group(Menu::Edit, "Arrange", &[
            (ArrayInLine, "Array in a line…", "Shift+A"),
            (ArrayInRing, "Array in a ring…", ""),
            (Turn(Direction::Forward), "Turn a quarter left", "Y"),
            (Turn(Direction::Back), "Turn a quarter right", "Shift+Y"),
            (Tip, "Tip a quarter forward", "Alt+Y"),
            (Mirror(0), "Mirror along X", ""),
            (Mirror(1), "Mirror along Y", ""),
            (Mirror(2), "Mirror along Z", ""),
            (LayFlat, "Lay the picked face on the ground", "Shift+End"),
            (FitToSize, "Fit to a size…", ""),
            (ReplaceByPart, "Replace by the library's chosen part", ""),
        ]),
        group(Menu::Edit, "Align", &[
            (Align(0, Side::Low), "Low sides in X", ""),
            (Align(0, Side::Middle), "Centres in X", ""),
            (Align(0, Side::High), "High sides in X", ""),
            (Align(1, Side::Low), "Low sides in Y", ""),
            (Align(1, Side::Middle), "Centres in Y", ""),
            (Align(1, Side::High), "High sides in Y", ""),
            (Align(2, Side::Low), "Low sides in Z", ""),
            (Align(2, Side::Middle), "Centres in Z", ""),
            (Align(2, Side::High), "High sides in Z", ""),
            (Distribute(0), "Distribute along X", ""),
            (Distribute(1), "Distribute along Y", ""),
            (Distribute(2), "Distribute along Z", ""),
            (AlignByMarkers, "Align by pairs of markers…", ""),
        ]),
        group(Menu::Edit, "Nudge", &[
            (Nudge(Way::Right, Direction::Back), "Left", "Left"),
            (Nudge(Way::Right, Direction::Forward), "Right", "Right"),
            (Nudge(Way::Ahead, Direction::Forward), "Away", "Up"),
            (Nudge(Way::Ahead, Direction::Back), "Nearer", "Down"),
            (Nudge(Way::Across, Direction::Forward), "Higher", "Shift+Up"),
            (Nudge(Way::Across, Direction::Back), "Lower", "Shift+Down"),
        ]),
        group(Menu::Edit, "Origin and units", &[
            (SetOrigin(OriginPlace::Center), "Set the origin to the centre", ""),
            (SetOrigin(OriginPlace::Bottom), "Set the origin to the bottom", ""),
            (SetOrigin(OriginPlace::Picked), "Set the origin to the picked point", ""),
            (ApplyTransform, "Apply the transform", ""),
            (Convert, "Convert units and the up axis…", ""),
        ]),
        group(Menu::Edit, "Meshes", &[
            (Join, "Join", "Ctrl+J"),
            (SplitByShells, "Split by shells", ""),
            (SplitByMaterials, "Split by materials", ""),
            (Flip, "Flip polygons", "Shift+F"),
            (Extrude, "Extrude polygons…", "Shift+E"),
            (Separate, "Separate polygons into a new node", "Shift+P"),
            (CropToSelection, "Crop to the selection", ""),
            (CropToSection, "Crop to the section", ""),
        ]),
        group(Menu::Edit, "Repair", &[
            (Repair, "Repair the selected meshes", ""),
            (FixAll, "Fix all problems", ""),
            (Weld, "Weld by distance…", ""),
            (RecomputeNormals, "Recompute normals…", ""),
            (RemoveSmallShells, "Remove small shells…", ""),
            (Limits, "Thin walls and budgets…", ""),
        ]),
        group(Menu::Edit, "Materials", &[
            (RenameItem, "Rename the material or image…", ""),
            (DuplicateMaterial, "Duplicate the material", ""),
            (DeleteItem, "Delete the material or image", ""),
            (SelectUsers, "Select its users", ""),
            (AddVariant, "Add a variant…", ""),
            (RenameVariant, "Rename the variant…", ""),
            (DeleteVariant, "Delete the variant", ""),
        ]),
        group(Menu::Edit, "Hide and lock", &[
            (Hide, "Hide", "H"),
            (Isolate, "Isolate", "Shift+H"),
            (ShowAll, "Show all", "Alt+H"),
            (Lock, "Lock", ""),
            (UnlockAll, "Unlock all", ""),
        ]),
        group(Menu::Edit, "Animation", &[
            (RenameAnimation, "Rename the animation…", ""),
            (DeleteAnimation, "Delete the animation", ""),
        ]),
        group(Menu::Edit, "Tool", &[
            (UseTool(ToolKind::Select), "Select", "Q"),
            (UseTool(ToolKind::Move), "Move", "W"),
            (UseTool(ToolKind::Rotate), "Rotate", "E"),
            (UseTool(ToolKind::Scale), "Scale", "R"),
            (UseTool(ToolKind::Measure), "Measure", "M"),
            (UseTool(ToolKind::Landmark), "Place landmarks", "Shift+K"),
            (UseTool(ToolKind::Volume), "Move and size volumes", "V"),
            (LocalAxes, "Local axes", "Shift+L"),
        ]),
        group(Menu::Edit, "Snap", &[
            (UseSnap(Snap::Off), "No snap", ""),
            (UseSnap(Snap::Grid), "Snap to grid and angle", ""),
            (UseSnap(Snap::Steps), "Snap by steps from the start", ""),
            (UseSnap(Snap::Vertex), "Snap to vertex", ""),
            (UseSnap(Snap::Edge), "Snap to edges and their middles", ""),
            (UseSnap(Snap::Surface), "Snap to surface", ""),
            (UseSnap(Snap::Box), "Snap box against box", ""),
            (AlignToNormal, "Align to the surface's normal", ""),
            (StepGrid(Direction::Back), "Halve the grid step", "["),
            (StepGrid(Direction::Forward), "Double the grid step", "]"),
        ]),
        group(Menu::Edit, "Pivot", &[
            (UsePivot(PivotKind::Automatic), "One node's origin, or the centre of several", ""),
            (UsePivot(PivotKind::Center), "The centre", ""),
            (UsePivot(PivotKind::Origins), "Each node's own origin", ""),
            (UsePivot(PivotKind::LastSelected), "The last selected node", ""),
            (UsePivot(PivotKind::Point), "A point to be picked", ""),
        ]),
        group(Menu::Add, "", &[(Library, "Library of parts", "A"), (ChooseLibrary, "Choose the library's folder…", "")]),
        group(Menu::Add, "", &[
            (Add(Shape::Cube), "Cube", ""),
            (Add(Shape::Sphere), "Sphere", ""),
            (Add(Shape::Plane), "Plane", ""),
            (Add(Shape::Cylinder), "Cylinder", ""),
            (Add(Shape::Cone), "Cone", ""),
            (Add(Shape::Torus), "Torus", ""),
            (AddPolygon, "Regular polygon…", ""),
        ]),
        group(Menu::Add, "", &[
            (AddEmpty, "Empty node", ""),
            (AddCamera, "Camera from this view", ""),
            (AddLight(NewLight::Sun), "Sun", ""),
            (AddLight(NewLight::Point), "Point light", ""),
            (AddLight(NewLight::Spot), "Spot light", ""),
        ]),
        group(Menu::Add, "Hit volume", &[
            (AddVolume(VolumeKind::Sphere), "Add a sphere", ""),
            (AddVolume(VolumeKind::Box), "Add a box", ""),
            (AddVolume(VolumeKind::Capsule), "Add a capsule", ""),
            (FitVolumes, "Fit volumes to the mesh or character", ""),
        ]),
        group(Menu::Select, "", &[
            (SelectAll, "All", "Ctrl+A"),
            (SelectNone, "None", "Ctrl+Shift+A"),
            (Invert, "Invert", "Ctrl+Shift+I"),
            (SelectParent, "Parent", "P"),
            (SelectConnected, "Connected polygons", "L"),
            (SelectCoplanar, "Coplanar polygons", "C"),
            (SelectSameMaterial, "Same material", "Shift+M"),
        ]),
        group(Menu::Select, "", &[(GoTo, "Go to…", "G"), (CastRay, "Cast a ray…", "Ctrl+R")]),
        group(Menu::Select, "", &[
            (SelectThrough, "Box and lasso go all the way through", "T"),
            (LeftDragSelects, "Left drag box-selects", ""),
        ]),
        group(Menu::Select, "Pick mode", &[
            (UseMode(Mode::Object), "Object", "1"),
            (UseMode(Mode::Polygon), "Polygon", "2"),
            (UseMode(Mode::Edge), "Edge", "3"),
            (UseMode(Mode::Vertex), "Vertex", "4"),
            (UseMode(Mode::Sphere), "Sphere", "5"),
            (UseMode(Mode::Box), "Box", "6"),
            (UseMode(Mode::Volume), "Volume", "7"),
        ]),
        group(Menu::Select, "Hit log", &[
            (ShowRays, "Draw the loaded rays", "Shift+U"),
            (CastAgain, "Cast the loaded rays again", "Ctrl+Shift+R"),
            (CopyLog, "Copy the log", ""),
            (ClearLog, "Clear the log", ""),
        ]),
        group(Menu::View, "", &[
            (FrameSelection, "Frame the selection", "F"),
            (FrameAll, "Frame everything", "Home"),
            (Orthographic, "Orthographic", "0"),
            (FitPlanes, "Fit the clip planes", ""),
            (StoreView, "Store this view in the file…", ""),
        ]),
        group(Menu::View, "", &[
            (FourViews, "Four views", "Shift+Q"),
            (Observer, "Observer view", "O"),
            (SwapObserver, "Swap with the observer", "Shift+O"),
            (Working, "The working: unprojection step by step", "U"),
            (Disagreement, "Tint where Polygon mode disagrees", "Shift+B"),
        ]),
        group(Menu::View, "", &[
            (Wireframe, "Wireframe", "Z"),
            (Xray, "X-ray", "X"),
            (NextVariant, "Next material variant", ""),
            (LightTheme, "Light theme", ""),
        ]),
        group(Menu::View, "Overlays", &[
            (Grid, "Grid", ""),
            (Spheres, "Bounding spheres", "B"),
            (Skeleton, "Skeleton: joints and bones", "K"),
            (Measurements, "Measurements", ""),
            (Statistics, "Statistics", "F3"),
        ]),
        group(Menu::View, "Panels", &[
            (LeftPanel, "Outliner and inspector", "N"),
            (RightPanel, "Picking and the log", "Shift+N"),
            (Timeline, "Timeline", "Shift+T"),
            (Materials, "Materials and images", "Alt+M"),
            (Problems, "Problems", "Alt+P"),
            (Changes, "Changes", "Alt+C"),
            (UvView, "UV view", "Shift+V"),
        ]),
        group(Menu::View, "Text size", &[
            (TextSize(Some(Direction::Forward)), "Larger", "Ctrl+= Ctrl+Plus Ctrl+Shift+Plus"),
            (TextSize(Some(Direction::Back)), "Smaller", "Ctrl+-"),
            (TextSize(None), "Usual", "Ctrl+0"),
        ]),
        group(Menu::View, "Animation", &[
            (Play, "Play or pause", "Space"),
            (Loop, "Loop", ""),
            (StepFrame(Direction::Back), "Previous frame", ","),
            (StepFrame(Direction::Forward), "Next frame", "."),
            (StepKey(Direction::Back), "Previous key", "PageUp"),
            (StepKey(Direction::Forward), "Next key", "PageDown"),
            (StepAnimation(Direction::Back), "Previous animation", "Shift+PageUp"),
            (StepAnimation(Direction::Forward), "Next animation", "Shift+PageDown"),
            (ToStart, "Rewind to the start", "Shift+Home"),
            (ToRest, "Stop, back to the rest pose", "Shift+Space"),
        ]),
        group(Menu::View, "Shading", &[
            shading(Shading::Lit),
            shading(Shading::Unlit),
            shading(Shading::Clay),
            shading(Shading::Normals),
            shading(Shading::Ids),
            shading(Shading::Weights),
            shading(Shading::Thickness),
            shading(Shading::Overhang),
            shading(Shading::BaseColor),
            shading(Shading::Metalness),
            shading(Shading::Roughness),
            shading(Shading::MappedNormals),
            shading(Shading::Occlusion),
            shading(Shading::Emission),
            shading(Shading::Alpha),
            shading(Shading::VertexColors),
            shading(Shading::Uv),
        ]),
        group(Menu::View, "Light", &[
            (LightPanel, "Light and environment…", ""),
            (SceneLights, "The file's lights", ""),
            (UseEnvironment(BuiltIn::Studio), "Studio", ""),
            (UseEnvironment(BuiltIn::Daylight), "Daylight", ""),
            (UseEnvironment(BuiltIn::Overcast), "Overcast", ""),
            (UseEnvironment(BuiltIn::Sunset), "Sunset", ""),
            (UseEnvironment(BuiltIn::None), "No environment", ""),
            (ChooseEnvironment, "An environment from a file…", ""),
            (UseBackground(Background::Plain), "Plain background", ""),
            (UseBackground(Background::Blurred), "Blurred environment behind", ""),
            (UseBackground(Background::Environment), "Sharp environment behind", ""),
            (ToneMapping, "Tone mapping", ""),
            (UseEffect(Effect::Occlusion), "Ambient occlusion", ""),
            (UseEffect(Effect::GroundShadow), "Ground shadow", ""),
            (UseEffect(Effect::Shadows), "Cast shadows", ""),
            (UseEffect(Effect::Refraction), "Refraction", ""),
            (UseEffect(Effect::Multisampling), "Multisampling", ""),
        ]),
        group(Menu::View, "Preview depth precision", &[
            (PreviewDepth(None), "Off", ""),
            (PreviewDepth(Some(DepthBuffer::Bits16)), "As a 16-bit depth buffer", ""),
            (PreviewDepth(Some(DepthBuffer::Bits24)), "As a 24-bit depth buffer", ""),
            (PreviewDepth(Some(DepthBuffer::ReversedFloat)), "As a reversed float depth buffer", ""),
        ]),
        group(Menu::View, "The file's camera", &[
            (GiveView, "Take this view and its planes", ""),
            (EditLens, "Edit its lens while looking through it", ""),
        ]),
        group(Menu::View, "Section plane", &[
            (NoSection, "No section", ""),
            (SectionOnAxis(0), "Across X", ""),
            (SectionOnAxis(1), "Across Y", ""),
            (SectionOnAxis(2), "Across Z", ""),
            (SectionFacingView, "Facing the view", ""),
            (SectionOnPolygon, "On the picked polygon", ""),
            (FlipSection, "Flip the section", ""),
            (FillSection, "Fill the cut", ""),
        ]),
        group(Menu::Help, "", &[
            (Palette, "Command palette", "Ctrl+K"),
            (Shortcuts, "Shortcuts and mouse", "F1"),
            (Warnings, "The file's warnings", ""),
            (About, "About raypick", ""),
        ]),
    ]
};

impl Command {
    pub fn groups() -> impl Iterator<Item = &'static MenuGroup> {
        TABLE.iter()
    }

    pub fn all() -> impl Iterator<Item = Self> {
        Self::groups().flat_map(MenuGroup::commands)
    }

    fn row(self) -> Option<(&'static MenuGroup, &'static CommandSpec)> {
        TABLE.iter().find_map(|group| Some((group, group.rows.iter().find(|row| row.0 == self)?)))
    }

    pub fn label(self) -> &'static str {
        self.row().map_or("", |(_, row)| row.1)
    }

    /// With its menu or submenu, such as "Pick mode: Sphere".
    pub fn full_label(self) -> String {
        self.row()
            .map(|(group, row)| {
                format!("{}: {}", if group.title.is_empty() { group.menu.name() } else { group.title }, row.1)
            })
            .unwrap_or_default()
    }

    pub fn shortcuts(self) -> impl Iterator<Item = Shortcut> {
        self.row().map_or("", |(_, row)| row.2).split_whitespace().map(Shortcut::parse)
    }

    /// The first shortcut as people write it, or nothing.
    pub fn shortcut_text(self) -> String {
        let text = self.row().and_then(|(_, row)| row.2.split_whitespace().next()).unwrap_or_default();
        with_system_keys(text)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn no_shortcut_or_label_stands_twice() {
        let (mut shortcuts, mut labels) = (HashSet::new(), HashSet::new());
        for command in Command::all() {
            assert!(labels.insert(command.full_label()), "{command:?}");
            for shortcut in command.shortcuts() {
                assert!(shortcuts.insert(shortcut), "{shortcut:?} clashes");
            }
        }
    }
}
