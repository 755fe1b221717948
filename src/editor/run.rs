//! What each command does, when it can be run, and whether it is switched on.

use glam::DVec3;

use super::words::counted;
use super::{
    Change, Combine, Command, Dialog, Editor, Entry, Intent, Level, Measure, PathPurpose, Preferences, Request,
    Selection,
};
use crate::geom::Plane;
use crate::scene::{Mesh, Node, NodeId};

/// The preference that a command turns on and off.
fn switch(preferences: &mut Preferences, command: Command) -> Option<&mut bool> {
    Some(match command {
        Command::LocalAxes => &mut preferences.local_axes,
        Command::AlignToNormal => &mut preferences.align_to_normal,
        Command::SelectThrough => &mut preferences.select_through,
        Command::LeftDragSelects => &mut preferences.left_drag_selects,
        Command::Wireframe => &mut preferences.wireframe,
        Command::Xray => &mut preferences.xray,
        Command::Grid => &mut preferences.grid,
        Command::Spheres => &mut preferences.spheres,
        Command::SceneLights => &mut preferences.scene_lights,
        Command::Statistics => &mut preferences.statistics,
        Command::LeftPanel => &mut preferences.left_panel,
        Command::RightPanel => &mut preferences.right_panel,
        Command::TypePaths => &mut preferences.type_paths,
        _ => return None,
    })
}

impl Editor {
    pub fn can_run(&self, command: Command) -> bool {
        use Command::*;
        match command {
            Cancel => true,
            _ if self.drag.is_some() => false,
            Undo => self.document.done > 0 || self.document.is_previewing(),
            Redo => self.document.done < self.document.steps.len(),
            Reload => self.document.path.is_some(),
            Paste => self.clipboard.is_some(),
            Cut | Copy | Drop => !self.selection.nodes().is_empty(),
            Duplicate => !self.selection.nodes().is_empty() || self.selection.polygons().next().is_some(),
            ExportSelection | Delete | Rename | Group | Unparent | Hide | Isolate | Lock => !self.selection.is_empty(),
            SelectNone | SelectParent | SelectSameMaterial | SelectConnected | SelectCoplanar => {
                !self.selection.is_empty()
            }
            Flip | Extrude | Separate => self.selection.polygons().next().is_some(),
            ExportLog | CopyLog | ClearLog => self.log.total() > 0,
            ExportMarkers => self.markers().next().is_some(),
            SectionOnPolygon => self.picked_plane().is_some(),
            FlipSection => self.rules.section.is_some(),
            _ => true,
        }
    }

    /// `None` for a command that is not a switch or a choice.
    pub fn is_on(&self, command: Command) -> Option<bool> {
        Some(match command {
            Command::UseTool(tool) => self.tool == tool,
            Command::UseSnap(snap) => self.preferences.snap == snap,
            Command::UseMode(mode) => self.rules.mode == mode,
            Command::UseShading(shading) => self.preferences.shading == shading,
            Command::Orthographic => !self.rig.view.is_perspective(),
            Command::Observer => self.observer.shown,
            Command::LightTheme => !self.preferences.dark,
            Command::NoSection => self.rules.section.is_none(),
            Command::SectionOnAxis(axis) => {
                self.rules.section.is_some_and(|plane| plane.normalized().normal.abs() == DVec3::AXES[axis])
            }
            _ => *switch(&mut Preferences { recent: Vec::new(), ..self.preferences }, command)?,
        })
    }

    fn picked_plane(&self) -> Option<Plane> {
        let (node, polygon) = self.picked.as_ref().and_then(|hit| Some((hit.node, hit.polygon?))).or(self
            .selection
            .polygons()
            .next()
            .map(|(node, all)| (node, all[0])))?;
        let instance = self.stage().instance(node, self.picked.as_ref().and_then(|hit| hit.instance))?;
        let normal = instance.polygon_normal(polygon).try_normalize()?;
        // Just inside, so that the polygon itself is cut away whole instead of flickering.
        Some(Plane::through(
            instance.vertex(instance.mesh().polygon(polygon)[0]) - normal * instance.bounds.radius() * 1e-4,
            normal,
        ))
    }

    /// Through the middle of the selection or the scene, cutting away the side that faces us.
    fn cut_across(&mut self, axis: DVec3) {
        let middle = self
            .selection
            .bounds(self.stage())
            .non_empty()
            .or(self.stage().bounds.non_empty())
            .map_or(DVec3::ZERO, |bounds| bounds.center());
        self.rules.section = Some(Plane::through(
            middle,
            if axis.dot(self.rig.view.camera().forward) > 0.0 { -axis + 0.0 } else { axis },
        ));
    }

    pub(super) fn run(&mut self, command: Command) {
        use Command::*;
        if !self.can_run(command) {
            return;
        }
        if command != Cancel {
            self.commit();
        }
        let owners = || self.selection.owners();
        let every_node = || self.scene().subtrees(self.scene().roots()).map(|(id, _)| id).collect::<Vec<_>>();
        match command {
            New => self.guard(Intent::New),
            OpenDemo => self.guard(Intent::Demo),
            Quit => self.guard(Intent::Quit),
            Reload => self.guard(Intent::Reload),
            Open => self.ask_for_path(PathPurpose::Open),
            OpenPath => self.dialog = Some(Dialog::Path(PathPurpose::Open)),
            Import => self.ask_for_path(PathPurpose::Import),
            Save => self.save(None),
            SaveAs => self.ask_for_path(PathPurpose::Save(None)),
            ExportSelection => self.ask_for_path(PathPurpose::ExportSelection),
            ExportLog => self.ask_for_path(PathPurpose::ExportLog),
            ExportMarkers => self.ask_for_path(PathPurpose::ExportMarkers),
            Screenshot => self.ask_for_path(PathPurpose::Screenshot),

            Undo => self.jump_in_history(self.document.done.saturating_sub(1)),
            Redo => self.jump_in_history(self.document.done + 1),
            Cancel => self.escape(),
            Cut | Copy => self.copy_selection(command == Cut),
            Paste => self.paste(),
            Duplicate => self.duplicate_selection(),
            Delete => self.delete_selection(),
            Group => {
                let (nodes, center) = (owners(), self.selection.bounds(self.stage()).center());
                self.edit("Group", |draft| {
                    let (group, warnings) = draft.scene.group(&nodes, center)?;
                    draft.warnings = warnings;
                    draft.select(vec![group]);
                    Ok(())
                });
            }
            Unparent => self.perform(super::Action::Edit(Change::Reparent(owners(), None))),
            Drop => self.drop_selection(),
            Flip => self.edit("Flip", |draft| {
                // Flipping gives vertices new indices, so only polygons can stay selected.
                let flipped = draft.selection.polygons().map(|(node, polygons)| (node, polygons.to_vec()));
                draft.selection = std::sync::Arc::new(Selection::of_polygons(flipped));
                draft.selection.polygons().try_for_each(|(node, polygons)| draft.scene.flip_polygons(node, polygons))
            }),
            Separate => self.separate_selection(),
            Hide => self.edit("Hide", |draft| {
                draft.scene.set_hidden(draft.selection.owners(), true).map(|()| draft.select(Vec::new()))
            }),
            Isolate => self.edit("Isolate", |draft| draft.scene.isolate(&draft.selection.owners())),
            ShowAll => {
                let nodes = every_node();
                self.edit("Show all", |draft| draft.scene.set_hidden(nodes, false));
            }
            Lock => self.set_locked("Lock", owners(), true),
            UnlockAll => self.set_locked("Unlock all", every_node(), false),
            UseTool(tool) => {
                (self.tool, self.measure) = (tool, Measure { kind: self.measure.kind, ..Measure::default() })
            }
            UseSnap(snap) => self.preferences.snap = snap,

            Add(shape) => self.perform(super::Action::Edit(Change::Add(shape))),
            AddEmpty => self.add_node("Add", Node::named("Empty")),
            AddCamera => self.add_camera(),

            SelectAll => self.select_all(),
            SelectNone => self.select(Selection::default(), Combine::Replace),
            Invert => self.invert_selection(),
            SelectParent => self.select_parents(),
            SelectConnected => self.select_grown(Mesh::connected),
            SelectCoplanar => self.select_grown(Mesh::coplanar),
            SelectSameMaterial => self.select_same_material(),
            UseMode(mode) => self.rules.mode = mode,
            CopyLog => self.copy_log(),
            ClearLog => self.log.clear(),

            FrameSelection => self.frame_selection(),
            FrameAll => self.frame(self.stage().bounds),
            Orthographic => self.rig.toggle_projection(),
            FitPlanes => self.rig.fit = true,
            SectionOnAxis(axis) => self.cut_across(DVec3::AXES[axis]),
            SectionFacingView => self.cut_across(self.rig.view.camera().forward),
            SectionOnPolygon => self.rules.section = self.picked_plane(),
            FlipSection => self.rules.section = self.rules.section.map(Plane::flipped),
            NoSection => self.rules.section = None,
            UseShading(shading) => self.preferences.shading = shading,
            Observer => (self.observer.shown, self.observer.swapped) = (!self.observer.shown, false),
            SwapObserver => (self.observer.shown, self.observer.swapped) = (true, !self.observer.swapped),
            LightTheme => self.preferences.dark ^= true,
            LocalAxes | AlignToNormal | SelectThrough | LeftDragSelects | Wireframe | Xray | Grid | Spheres
            | SceneLights | Statistics | LeftPanel | RightPanel | TypePaths => {
                switch(&mut self.preferences, command).into_iter().for_each(|on| *on ^= true);
            }
            Rename | Extrude | AddPolygon | GoTo | CastRay | StoreView | History | Palette | Shortcuts | Warnings
            | About => {
                self.dialog = Some(Dialog::For(command));
            }
        }
    }

    /// Backs out of one thing, the most recent first.
    fn escape(&mut self) {
        if self.drag.is_some() {
            self.cancel_drag();
        } else if self.document.is_previewing() {
            self.cancel();
            self.dialog = None;
        } else if self.pointer.listed.is_some() {
            self.choose_listed(None);
        } else if self.dialog.take().is_none() {
            self.measure = Measure { kind: self.measure.kind, ..Measure::default() };
            self.notices.retain(|notice| notice.offer.is_some());
            self.log.details_open = false;
        }
    }

    fn set_locked(&mut self, label: &str, mut nodes: Vec<NodeId>, locked: bool) {
        nodes.retain(|&id| self.scene().node(id).is_some_and(|node| node.locked != locked));
        self.edit(label, |draft| {
            nodes
                .into_iter()
                .try_for_each(|id| draft.scene.node_mut(id).map(|node| node.locked = locked))
                .map(|()| draft.deselect_locked())
        });
    }

    fn copy_selection(&mut self, cut: bool) {
        let nodes = self.scene().topmost(self.selection.nodes());
        // The system's clipboard must hold something, or no paste event comes.
        let names: Vec<_> = nodes.iter().take(100).map(|&node| self.document.label(node)).collect();
        self.requests.push(Request::CopyText(names.join("\n")));
        self.clipboard = Some((self.scene().clone(), nodes));
        if cut {
            self.delete_selection();
        }
    }

    fn paste(&mut self) {
        if let Some((from, nodes)) = self.clipboard.clone() {
            self.edit("Paste", |draft| draft.paste(&from, &nodes));
        }
    }

    /// With tabs between the cells, which is what spreadsheets take from a clipboard.
    fn copy_log(&mut self) {
        let (rows, mut text) = (self.log.shown_rows(), Vec::new());
        match Entry::write_csv(&rows, &mut text, b'\t') {
            Ok(()) => {
                self.requests.push(Request::CopyText(String::from_utf8_lossy(&text).into_owned()));
                self.notify(Level::Info, format!("Copied {}", counted(rows.len(), "row", "rows")));
            }
            Err(error) => self.notify(Level::Error, error),
        }
    }
}
