//! What commands are called in other programs, so that the palette finds them by those words too.

use super::Command;

impl Command {
    /// In lower case.
    pub fn synonyms(self) -> &'static str {
        use Command::*;
        match self {
            Open | OpenPath => "load browse",
            Import => "append merge insert add model",
            Library | ChooseLibrary => "assets browser kit prefabs stamp place thumbnails",
            Duplicate => "clone instance",
            Delete => "remove erase",
            Rename => "batch many name replace",
            Group => "parent",
            Unparent => "unparent ungroup clear",
            Drop => "floor ground fall rest",
            ArrayInLine => "repeat row copies linear pattern duplicate",
            ArrayInRing => "repeat circle circular radial polar copies pattern duplicate",
            Turn(_) => "rotate 90 degrees",
            Mirror(_) => "flip reflect symmetry",
            LayFlat => "flat bed orient place",
            FitToSize => "resize scale dimensions height width normalise normalize",
            ReplaceByPart => "swap substitute library",
            Align(..) => "center middle min max left right top bottom line up",
            Distribute(_) => "space evenly spread gaps",
            Nudge(..) => "move step arrow keys",
            SetOrigin(_) => "pivot center base",
            ApplyTransform => "freeze bake reset xform",
            Convert => "scale metres meters millimetres millimeters centimetres inches feet y-up z-up",
            Join => "merge combine attach",
            SplitByShells => "separate explode loose parts islands",
            SplitByMaterials => "separate",
            Unshare => "unique single user unlink unshare",
            UsePivot(_) => "rotate scale about center individual origins median active cursor",
            UseSnap(_) | StepGrid(_) => "snapping magnet absolute increment midpoint bounds",
            AddLight(_) => "lamp light directional",
            FourViews => "quad split top front side viewports",
            TextSize(_) => "font zoom interface ui scale bigger",
            FrameSelection | FrameAll => "focus zoom fit",
            Orthographic => "perspective parallel projection",
            UseTool(super::ToolKind::Move) => "translate grab",
            UseTool(super::ToolKind::Measure) => "ruler distance angle thickness",
            Flip => "normals invert reverse",
            ShowAll => "unhide reveal",
            Isolate => "solo local",
            Screenshot => "image png capture",
            SavePicture => "render export image png transparent size resolution",
            LightPanel => "lighting exposure brightness stops rotation hdri",
            UseEnvironment(_) | ChooseEnvironment => "environment hdri hdr exr ibl sky world panorama",
            UseBackground(_) => "background skybox hdri",
            UseEffect(_) => "quality performance ao ssao glass antialiasing msaa",
            NextVariant => "variants colourway KHR_materials_variants",
            LightTheme => "dark appearance",
            Shortcuts => "keys keyboard hotkeys",
            _ => "",
        }
    }
}
