//! Casting rays and pixels into a document.

use glam::DVec2;
use rayon::prelude::*;

use super::Document;
use crate::geom::Ray;
use crate::pick::{self, Batch, Mode, Query, Record, Rules};
use crate::view::{View, ViewError};
use crate::world::Stage;

impl Document {
    /// Builds the trees that make many picks fast. Picks give the same answers without them.
    pub fn prepare(&self) {
        self.stage().prepare();
    }

    /// A perspective view of this many pixels that shows the whole scene. Its planes cut into nothing that a mode picks.
    pub fn overview(&self, size: [u32; 2]) -> View {
        let view = View { size, ..View::default() }.overview(&self.stage().bounds);
        let [near, far] = view.fitted_planes(&Mode::Volume.reach(self.stage()));
        View { near, far, ..view }
    }

    /// Casts a ray, which is valid from its origin on. One without a direction hits nothing.
    pub fn pick_ray(&self, ray: Ray, rules: &Rules) -> Record {
        match Ray::new(ray.origin, ray.direction) {
            Some(ray) => pick::cast_ray(self.stage(), ray, rules),
            None => pick::cast_ray(&Stage::default(), ray, rules),
        }
    }

    /// As [`Self::pick_ray`] for each ray, but on all cores, and with the trees built first if that pays.
    pub fn pick_rays(&self, rays: &[Ray], rules: &Rules) -> Vec<Record> {
        let stage = self.stage();
        if rays.len() >= pick::RAYS_WORTH_A_TREE {
            stage.prepare();
            rules.mode.expect_rays(stage, rays.len());
        }
        let cast = |rays: &[Ray]| {
            let Some(rays) = rays.iter().map(|ray| Ray::new(ray.origin, ray.direction)).collect::<Option<Vec<_>>>()
            else {
                return rays.iter().map(|&ray| self.pick_ray(ray, rules)).collect();
            };
            let queries = || rays.iter().map(|&ray| Query::bare(stage, ray, rules));
            let mut batch = Batch::default();
            batch.cast(&queries().collect::<Vec<_>>(), usize::MAX);
            batch.take_records(queries()).collect::<Vec<_>>()
        };
        rays.par_chunks(Batch::RAYS).flat_map_iter(cast).collect()
    }

    /// Casts a pixel's ray, which is valid between the view's near and far planes.
    /// The centre of the top-left pixel is (0.5, 0.5).
    ///
    /// ```
    /// use raypick::{DVec2, DVec3, Document, Edit, Reason, Rules, Shape};
    ///
    /// let mut document = Document::default();
    /// document.apply(&Edit::Add(Shape::Cube, "Crate".into()))?;
    /// let mut view = document.overview([800, 600]);
    /// (view.eye, view.near, view.far) = (DVec3::new(0.0, 0.0, 5.0), 4.5, 10.0);
    /// let mut rules = Rules::default();
    /// rules.all = true;
    ///
    /// let record = document.pick_pixel(&view, DVec2::new(400.0, 300.0), &rules)?;
    /// assert_eq!((record.skipped[0].distance, record.skipped[0].reason), (4.0, Reason::Near));
    /// assert_eq!((record.hits[0].distance, record.hits[0].front), (6.0, Some(false)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn pick_pixel(&self, view: &View, pixel: DVec2, rules: &Rules) -> Result<Record, ViewError> {
        view.check().map(|()| pick::cast_pixel(self.stage(), view, pixel, rules, usize::MAX))
    }
}
