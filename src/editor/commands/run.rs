//! What each command does, when it can be run, and whether it is switched on.

use glam::DVec3;

use crate::editor::operations;
use crate::editor::operations::repeat;
use crate::editor::pointer::selecting;
use crate::editor::words::counted;
use crate::editor::{
    Combine, Command, Dialog, Direction, Editor, Entry, EnvironmentChoice, Focus, Intent, Level, OriginPlace, Pane,
    PathPurpose, Pivot, Preferences, Request, Tab, Task, ToolKind, Use,
};
use crate::geom::Plane;
use crate::pick::{Mode, Selection};
use crate::render::{self, Environment};
use crate::scene::{Edit, Owner};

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
        Command::Skeleton => &mut preferences.skeleton,
        Command::Measurements => &mut preferences.measurements,
        Command::FillSection => &mut preferences.fill_section,
        Command::SceneLights => &mut preferences.scene_lights,
        Command::UseEffect(effect) => preferences.lighting.effects.switch(effect),
        Command::Statistics => &mut preferences.statistics,
        Command::Working => &mut preferences.working,
        Command::Disagreement => &mut preferences.disagreement,
        Command::LeftPanel => &mut preferences.left_panel,
        Command::RightPanel => &mut preferences.right_panel,
        Command::TypePaths => &mut preferences.type_paths,
        _ => return None,
    })
}

impl Editor {
    pub fn can_run(&self, command: Command) -> bool {
        use Command::*;
        let (history, command) = (self.document.history(), self.aimed(command));
        match command {
            Cancel => true,
            _ if self.drag.is_some() => false,
            // It waits for an edit that is under way, and is asked again then.
            Undo | Redo | Repeat if self.editing.is_busy() => true,
            Undo => history.done() > history.forgotten() || self.document.is_previewing(),
            Redo => history.done() < history.len(),
            Repeat => self.editing.last.is_some() || self.document.is_previewing(),
            ExportScript => history.done() > 0 || self.document.is_previewing(),
            Reload | ReloadKeepingEdits => self.document.path.is_some(),
            Paste => self.clipboard.is_some(),
            Turn(_) | Tip if self.tools.stamp.is_some() => true,
            Turn(_) | Tip | Nudge(..) | ApplyTransform | SplitByShells | SplitByMaterials => !self.selection.is_empty(),
            SetOrigin(place) => {
                !self.selection.is_empty()
                    && (place != OriginPlace::Picked || self.workspace().picked_point().is_some())
            }
            Align(..) => self.selection.nodes().len() > 1,
            Distribute(_) => self.selection.nodes().len() > 2,
            Join => {
                self.scene().subtrees(self.selection.nodes()).filter(|(_, node)| node.model.is_some()).nth(1).is_some()
            }
            LayFlat => self.workspace().picked_face().is_some(),
            ReplaceByPart => !self.selection.is_empty() && self.library.latest().is_some(),
            Unshare => self
                .selection
                .active()
                .and_then(|id| self.scene().node(id))
                .is_some_and(|node| node.light.is_some() || node.camera.is_some()),
            Convert => !self.scene().roots().is_empty(),
            Cut | Copy | Drop | Mirror(_) | ArrayInLine | ArrayInRing | FitToSize => !self.selection.nodes().is_empty(),
            Duplicate => !self.selection.nodes().is_empty() || self.selection.polygons().next().is_some(),
            ExportSelection | Delete | Rename | Group | Unparent | Hide | Isolate | Lock => !self.selection.is_empty(),
            SelectNone | SelectParent | SelectSameMaterial | SelectConnected | SelectCoplanar => {
                !self.selection.is_empty()
            }
            Flip | Extrude | Separate => self.selection.polygons().next().is_some(),
            ExportLog | CopyLog | ClearLog => self.log.total() > 0,
            AddVolume(_) | FitVolumes => !self.selection.is_empty(),
            ExportColliders => !self.stage().volumes().all.is_empty(),
            CastAgain | ShowRays => self.log.loaded.count() > 0,
            GiveView | EditLens => self.workspace().camera_node().is_some(),
            ExportMarkers => self.workspace().markers().next().is_some(),
            ExportMeasurements => !self.stage().measurements().is_empty(),
            AlignByMarkers => self.workspace().markers().nth(5).is_some(),
            Repair | Weld | RecomputeNormals | RemoveSmallShells => {
                self.workspace().selected_surfaces().next().is_some()
            }
            FixAll => {
                self.current_report().is_some_and(|report| report.problems.iter().any(|problem| problem.fix.is_some()))
            }
            SectionOnPolygon => self.workspace().picked_plane().is_some(),
            FlipSection => self.rules.section.is_some(),
            CropToSelection => !self.selection.parts().is_empty(),
            CropToSection => self.rules.section.is_some() && self.stage().scene.pose().is_none(),
            NextVariant => self.scene().variant_ids().next().is_some(),
            RenameVariant | DeleteVariant => self.stage().scene.variant.is_some(),
            RenameItem | DeleteItem | SelectUsers => self.workspace().shown_item().is_some(),
            DuplicateMaterial => matches!(self.workspace().shown_item(), Some((Owner::Material, _))),
            ToRest => self.document.pose().is_some(),
            Play | Loop | ToStart | StepFrame(_) | StepKey(_) | StepAnimation(_) | RenameAnimation
            | DeleteAnimation => self.playback.animation().is_some(),
            _ => true,
        }
    }

    /// `None` for a command that is not a switch or a choice.
    pub fn is_on(&self, command: Command) -> Option<bool> {
        Some(match command {
            Command::UseTool(tool) => self.tools.kind == tool && self.tools.stamp.is_none(),
            Command::UsePivot(kind) => self.pivot.kind == kind,
            Command::FourViews => self.panes.is_some(),
            Command::UseSnap(snap) => self.preferences.snap == snap,
            Command::UseMode(mode) => self.rules.mode == mode,
            Command::UseShading(shading) => self.preferences.shading == shading,
            Command::UseEnvironment(own) => self.environment == Environment::BuiltIn(own),
            Command::UseBackground(background) => self.preferences.lighting.background == background,
            Command::ToneMapping => self.preferences.lighting.tone_mapping == render::ToneMapping::Neutral,
            Command::LightPanel | Command::FileSize | Command::Limits => {
                matches!(self.dialog, Some(Dialog::For(open)) if open == command)
            }
            Command::Compress(compression) => self.scene().packing.compression == Some(compression),
            Command::Embed => self.scene().packing.embeds,
            Command::UvView => self.shows_uvs,
            Command::Materials => self.drawer == Some(Tab::Materials),
            Command::Problems => self.drawer == Some(Tab::Problems),
            Command::Changes => self.drawer == Some(Tab::Changes),
            Command::TintChanges => !self.changes.hides_tints,
            Command::Orthographic => !self.rig.view.is_perspective(),
            Command::Observer => self.observer.shown,
            Command::ShowRays => !self.log.hides_rays,
            Command::EditLens => self.workspace().camera_node().map(|_| self.rig.edits_lens)?,
            Command::PreviewDepth(buffer) => self.depth_preview == buffer,
            Command::Timeline => self.drawer == Some(Tab::Timeline),
            Command::Library => self.drawer == Some(Tab::Library),
            Command::Play => self.playback.is_playing,
            Command::Loop => self.playback.loops,
            Command::LightTheme => !self.preferences.dark,
            Command::NoSection => self.rules.section.is_none(),
            Command::SectionOnAxis(axis) => {
                self.rules.section.is_some_and(|plane| plane.normalized().normal.abs() == DVec3::AXES[axis])
            }
            _ => *switch(
                &mut Preferences {
                    recent: Vec::new(),
                    library: None,
                    last_folder: None,
                    environment: EnvironmentChoice::default(),
                    ..self.preferences
                },
                command,
            )?,
        })
    }

    pub(crate) fn run(&mut self, command: Command) {
        use Command::*;
        let command = self.aimed(command);
        if !self.can_run(command) {
            return;
        }
        if command != Cancel {
            self.commit();
        }
        if matches!(command, Orthographic | EditLens | GiveView) {
            self.choose_pane(Pane::Free);
        }
        if matches!(command, AddCamera | AddLight(_)) {
            self.rig.arrive();
        }
        if let Some((turn, stamp)) = self.workspace().quarter_turn(command).zip(self.tools.stamp.as_mut()) {
            stamp.turn = turn * stamp.turn;
            return;
        }
        if command == Drop && !self.get_ready_for_many_rays() {
            return;
        }
        if self.play(|playback, document| playback.run(document, command)) {
            return;
        }
        if let Some(operation) = operations::of_command(self.workspace(), command) {
            match command {
                AddVolume(_) => self.run_other(UseTool(ToolKind::Volume)),
                AddLight(_) | AddCamera | Add(_) | AddEmpty => _ = self.put_part_down(),
                FitVolumes if operation.edits.is_empty() => {
                    return self.notify(Level::Info, "What is selected has no mesh to fit volumes to");
                }
                _ => {}
            }
            return self.submit(Task::Step(operation));
        }
        match selecting::of_command(self.workspace(), command) {
            Some(Ok((selection, mode))) => {
                self.rules.mode = mode;
                self.select(selection, Combine::Replace);
            }
            Some(Err(cause)) => self.notify(Level::Info, cause),
            None => self.run_other(command),
        }
    }

    /// The commands that are neither an operation nor a selection.
    fn run_other(&mut self, command: Command) {
        use Command::*;
        match command {
            New => self.guard(Intent::New),
            OpenDemo => self.guard(Intent::Demo),
            Quit => self.guard(Intent::Quit),
            Reload => self.guard(Intent::Reload),
            ReloadKeepingEdits => self.reload_keeping_edits(),
            ApplyScript => self.ask_for_path(PathPurpose::ApplyScript),
            ExportScript => self.ask_for_path(PathPurpose::ExportScript),
            Open => self.ask_for_path(PathPurpose::Open),
            OpenPath => self.dialog = Some(Dialog::Path(PathPurpose::Open)),
            Import => self.ask_for_path(PathPurpose::Import),
            ImportAnimations => self.ask_for_path(PathPurpose::ImportAnimations),
            Save => self.save(None),
            SaveAs => self.ask_for_path(PathPurpose::Save(None)),
            ExportSelection => self.ask_for_path(PathPurpose::ExportSelection),
            ExportColliders => self.ask_for_path(PathPurpose::ExportColliders),
            LoadRays => self.ask_for_path(PathPurpose::LoadRays),
            ExportLog => self.ask_for_path(PathPurpose::ExportLog),
            ExportMarkers => self.ask_for_path(PathPurpose::ExportMarkers),
            ExportMeasurements => self.ask_for_path(PathPurpose::ExportMeasurements),
            LoadMarkers => self.ask_for_path(PathPurpose::LoadMarkers),
            CompareWith => self.ask_for_path(PathPurpose::Compare),
            CompareWithSaved => self.compare_with(None),
            Screenshot => self.ask_for_path(PathPurpose::Screenshot),

            Undo => self.jump_in_history(self.document.history().done().saturating_sub(1)),
            Redo => self.jump_in_history(self.document.history().done() + 1),
            Cancel => self.escape(),
            Cut | Copy => self.copy_selection(command == Cut),
            Paste => self.paste(),
            Repeat => self.repeat(),
            UseTool(tool) => {
                self.tools.switch_to(tool);
                if tool == ToolKind::Volume {
                    self.rules.mode = Mode::Volume;
                }
            }
            UseSnap(snap) => self.preferences.snap = snap,
            UseEnvironment(own) => self.use_environment(EnvironmentChoice::BuiltIn(own)),
            ChooseEnvironment => self.ask_for_path(PathPurpose::Environment),
            UseBackground(background) => self.preferences.lighting.background = background,
            ToneMapping => {
                let is_on = self.is_on(command) == Some(true);
                self.preferences.lighting.tone_mapping =
                    if is_on { render::ToneMapping::None } else { render::ToneMapping::Neutral };
            }
            // After the last come the file's own materials.
            NextVariant => {
                let next = self.scene().variant_ids().find(|&variant| Some(variant) > self.stage().scene.variant);
                self.document.content.show_variant(next);
            }
            StepGrid(direction) => {
                let factor = if direction == Direction::Forward { 2.0 } else { 0.5 };
                self.preferences.grid_step = (self.preferences.grid_step * factor).clamp(1e-12, 1e12);
            }
            UsePivot(kind) => self.pivot = Pivot { kind, point: None },
            ChooseLibrary => self.ask_for_path(PathPurpose::Library),
            ReplaceByPart => {
                if let Some(part) = self.library.latest() {
                    self.take_part(part.path.clone(), Use::Replace);
                }
            }
            FourViews => self.show_panes(self.panes.is_none()),
            TextSize(direction) => self.preferences.step_text_size(direction.map(|direction| direction.sign() as f32)),

            UseMode(mode) => self.rules.mode = mode,
            CopyLog => self.copy_log(),
            ClearLog => self.log.clear(),
            CastAgain => self.cast_loaded_rays_again(),
            ShowRays => self.log.hides_rays ^= true,
            Working => {
                self.preferences.working ^= true;
                self.preferences.left_panel |= self.preferences.working;
                // An open row stands in its place.
                self.log.details_open &= !self.preferences.working;
            }

            FrameSelection => self.frame_selection(),
            FrameAll => self.frame(self.workspace().bounds()),
            Orthographic => self.rig.toggle_projection(),
            FitPlanes => self.rig.fit = true,
            GiveView => self.give_view_to_camera(),
            EditLens => self.toggle_lens_editing(),
            PreviewDepth(buffer) => self.depth_preview = buffer,
            SectionOnAxis(axis) => self.rules.section = Some(self.workspace().plane_across(DVec3::AXES[axis])),
            SectionFacingView => {
                self.rules.section = Some(self.workspace().plane_across(self.rig.view.camera().forward))
            }
            SectionOnPolygon => self.rules.section = self.workspace().picked_plane(),
            FlipSection => self.rules.section = self.rules.section.map(Plane::flipped),
            NoSection => self.rules.section = None,
            UseShading(shading) => self.preferences.shading = shading,
            Observer | SwapObserver => {
                self.show_panes(false);
                if command == Observer { self.observer.show(!self.observer.shown) } else { self.observer.swap() }
            }
            Timeline => self.toggle_tab(Tab::Timeline),
            Library => self.toggle_tab(Tab::Library),
            Materials => self.toggle_tab(Tab::Materials),
            Problems => self.toggle_tab(Tab::Problems),
            Changes => self.toggle_tab(Tab::Changes),
            TintChanges => self.changes.hides_tints ^= true,
            FixAll => self.fix_all(),
            UvView => self.shows_uvs ^= true,
            DuplicateMaterial | DeleteItem | SelectUsers | DeleteVariant => self.run_on_materials(command),
            MergeDuplicates => self.shrink(Edit::MergeDuplicates),
            Prune => self.shrink(Edit::Prune),
            Compress(compression) => self.shrink(Edit::Compress(compression)),
            Embed => self.shrink(Edit::Embed),
            LightPanel | FileSize | Limits => {
                self.dialog = (self.is_on(command) == Some(false)).then_some(Dialog::For(command))
            }
            LightTheme => self.preferences.dark ^= true,
            Rename | RenameAnimation | Extrude | AddPolygon | GoTo | CastRay | StoreView | History | Palette
            | Shortcuts | Warnings | About | ArrayInLine | ArrayInRing | FitToSize | Convert | SavePicture
            | RenameItem | AddVariant | RenameVariant | Weld | RecomputeNormals | RemoveSmallShells
            | AlignByMarkers => self.dialog = Some(Dialog::For(command)),
            _ => {
                if let Some(is_on) = switch(&mut self.preferences, command) {
                    *is_on = !*is_on;
                }
            }
        }
    }

    fn toggle_tab(&mut self, tab: Tab) {
        self.drawer = (self.drawer != Some(tab)).then_some(tab);
    }

    fn repeat(&mut self) {
        let Some(last) = &self.editing.last else { return };
        if let Some(command) = last.command.filter(|&command| self.can_run(command)) {
            return self.run(command);
        }
        match repeat::on_selection(self.workspace(), last, self.tools.active().pivot()) {
            operation if operation.edits.is_empty() || last.command.is_some() => {
                self.notify(Level::Info, format!("\"{}\" can't be repeated on what is selected", last.name()));
            }
            operation => self.submit(Task::Step(operation)),
        }
    }

    /// Backs out of one thing, the most recent first.
    fn escape(&mut self) {
        if self.editing.give_up() {
            self.requests.push(Request::CancelEdit);
            self.cancel_drag();
            self.cancel();
            self.notify(Level::Info, "Cancelled");
        } else if self.drag.is_some() {
            self.cancel_drag();
        } else if self.document.is_previewing() {
            self.cancel();
            self.dialog = None;
        } else if self.pointer.listed.is_some() {
            self.pointer.close_list();
        } else if self.dialog.is_none() && self.pivot.is_wanted() {
            self.pivot.forget_point();
        } else if self.dialog.take().is_none() && !self.put_part_down() {
            self.tools.active_mut().reset();
            self.notices.retain(|notice| !notice.offers.is_empty());
            self.log.details_open = false;
            if self.workspace().focused_item().is_some() {
                self.focus = Focus::None;
            }
        }
    }

    fn copy_selection(&mut self, cut: bool) {
        let nodes = self.scene().topmost(self.selection.nodes());
        // The system's clipboard must hold something, or no paste event comes.
        let names: Vec<_> = nodes.iter().take(100).map(|&node| self.document.label(node)).collect();
        self.requests.push(Request::CopyText(names.join("\n")));
        self.clipboard = Some((self.document.copy(&nodes), names.join("\n")));
        if cut {
            self.focus = Focus::None;
            // It is the nodes that were copied, not a volume of theirs.
            if self.selection.volume().is_some() {
                self.select(Selection::of_nodes(nodes), Combine::Replace);
            }
            self.run(Command::Delete);
        }
    }

    fn paste(&mut self) {
        if let Some((clip, _)) = self.clipboard.clone() {
            let mut paste = self.workspace().paste("Paste", clip);
            paste.command = Some(Command::Paste);
            self.submit(Task::Step(paste));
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
