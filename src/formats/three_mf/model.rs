//! The model parts of a package, and how their elements refer to each other.

use glam::DAffine3;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::MILLIMETRE;
use super::package::{Package, key_of, resolve};
use crate::formats::text::xml::{Element, Xml};
use crate::formats::text::{self, quoted};
use crate::formats::vertices::unused_name;
use crate::formats::{Error, Located};
use crate::scene::Transform;

pub(super) const CORE: &str = "http://schemas.microsoft.com/3dmanufacturing/core/2015/02";
pub(super) const MATERIALS: &str = "http://schemas.microsoft.com/3dmanufacturing/material/2015/02";
pub(super) const PRODUCTION: &str = "http://schemas.microsoft.com/3dmanufacturing/production/2015/06";
/// For the `name` of an item or a component, where that isn't its object's. The number is this attribute's version.
pub(super) const RAYPICK: &str = "urn:raypick:3mf:1";

/// A resource: its part, and its id in that.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Key {
    pub part: usize,
    pub id: u32,
}

#[derive(Clone)]
pub(super) struct Part {
    pub name: String,
    pub xml: Xml,
    /// In metres.
    pub unit: f64,
}

/// The first has the build.
pub(super) struct Parts(pub Vec<Part>);

impl Part {
    fn read(package: &Package, name: String) -> Result<Self, Error> {
        let xml = package.xml(&name, &["vertices", "triangles", "beams", "slicestack"])?;
        let unit = match xml.root.get("unit").map(|unit| unit.trim().to_lowercase()).as_deref() {
            _ if !xml.root.is("model") => return Err(Error::new(format!("{name}: this part is no model"))),
            None | Some("millimeter") => MILLIMETRE,
            Some("micron") => 1e-6,
            Some("centimeter") => 0.01,
            Some("inch") => 0.0254,
            Some("foot") => 0.3048,
            Some("meter") => 1.0,
            Some(other) => {
                return Err(Error::new(format!("{name}: {} is not a unit of 3MF", quoted(other.as_bytes()))));
            }
        };
        Ok(Self { name, xml, unit })
    }

    pub fn place(&self, element: &Element) -> String {
        format!("{}: {}", self.name, self.xml.place(element))
    }

    pub fn resources(&self) -> impl Iterator<Item = &Element> {
        self.xml.root.children("resources").flat_map(Element::elements)
    }

    pub fn items(&self) -> impl Iterator<Item = &Element> {
        self.xml.root.children("build").flat_map(|build| build.children("item"))
    }

    /// The one that its root gives a namespace.
    pub fn prefix_of(&self, namespace: &str) -> Option<&str> {
        self.xml.root.attributes().find_map(|(name, value)| name.strip_prefix("xmlns:").filter(|_| value == namespace))
    }

    /// Returns its prefix.
    pub fn declare(&mut self, namespace: &str, wanted: &str) -> String {
        let known = self.prefix_of(namespace).map(str::to_owned);
        let prefix = known
            .unwrap_or_else(|| unused_name(wanted, |prefix| self.xml.root.get(&format!("xmlns:{prefix}")).is_some()));
        self.xml.root.set(&format!("xmlns:{prefix}"), namespace);
        prefix
    }

    /// The name of an item or a component, if it has one of its own.
    pub fn own_name<'a>(&self, element: &'a Element) -> Option<&'a str> {
        element.get(&format!("{}:name", self.prefix_of(RAYPICK)?))
    }
}

pub(super) fn components(object: &Element) -> impl Iterator<Item = &Element> {
    object.children("components").flat_map(|all| all.children("component"))
}

pub(super) fn whole_number(text: &[u8]) -> Result<u32, Error> {
    let number = str::from_utf8(text).ok().and_then(|text| text.trim().parse().ok());
    number.ok_or_else(|| Error::new(format!("{} is not an id or an index", quoted(text))))
}

pub(super) fn index_in(element: &Element, name: &str) -> Result<Option<u32>, Error> {
    element.get(name).map(|text| whole_number(text.as_bytes())).transpose()
}

pub(super) fn id_in(element: &Element, name: &str) -> Result<u32, Error> {
    index_in(element, name)?.ok_or_else(|| Error::new(format!("the {} has no {name}", element.name)))
}

pub(super) fn numbers_in(element: &Element, name: &str) -> Result<Vec<f64>, Error> {
    let mut words = text::Words(element.get(name).unwrap_or_default().as_bytes());
    std::iter::from_fn(|| words.number()).collect()
}

impl Parts {
    /// The root, and all that its items and components lead to.
    pub fn read(package: &Package) -> Result<Self, Error> {
        let (mut parts, mut next) = (Self(vec![Part::read(package, package.root_model()?)?]), 0);
        let mut known = rustc_hash::FxHashSet::from_iter([key_of(&parts.0[0].name)]);
        while let Some(part) = parts.0.get(next) {
            let mut found = Vec::new();
            for element in part.items().chain(part.resources().flat_map(components)) {
                let path =
                    element.get("path").map(|path| resolve(&part.name, path)).transpose().at(|| part.place(element))?;
                found.extend(path.filter(|path| known.insert(key_of(path))));
            }
            let read: Vec<_> = found.into_par_iter().map(|name| Part::read(package, name)).collect();
            parts.0.extend(read.into_iter().collect::<Result<Vec<_>, _>>()?);
            next += 1;
        }
        Ok(parts)
    }

    pub fn index(&self) -> Result<Index<'_>, Error> {
        let mut resources = FxHashMap::default();
        for (number, part) in self.0.iter().enumerate() {
            for element in part.resources() {
                let Some(id) = index_in(element, "id").at(|| part.place(element))? else { continue };
                if resources.insert(Key { part: number, id }, element).is_some() {
                    return Err(Error::new(format!("two resources have the id {id}"))).at(|| part.place(element));
                }
            }
        }
        Ok(Index {
            parts: &self.0,
            resources,
            numbers: self.0.iter().map(|part| key_of(&part.name)).zip(0..).collect(),
        })
    }
}

pub(super) struct Index<'a> {
    pub parts: &'a [Part],
    pub resources: FxHashMap<Key, &'a Element>,
    numbers: FxHashMap<String, usize>,
}

impl<'a> Index<'a> {
    pub fn resource(&self, key: Key) -> Result<&'a Element, Error> {
        self.resources
            .get(&key)
            .copied()
            .ok_or_else(|| Error::new(format!("there is no resource with the id {}", key.id)))
    }

    /// The items of the build, or an object's components.
    pub fn uses_in(&self, holder: Option<Key>) -> Vec<&'a Element> {
        match holder {
            Some(key) => self.resources.get(&key).into_iter().flat_map(|object| components(object)).collect(),
            None => self.parts[0].items().collect(),
        }
    }

    /// The object that an item or a component of this part places.
    pub fn object_of(&self, part: usize, element: &Element) -> Result<Key, Error> {
        let path = element.get("path").map(|path| resolve(&self.parts[part].name, path)).transpose()?;
        let key = Key {
            part: path.and_then(|path| self.numbers.get(&key_of(&path)).copied()).unwrap_or(part),
            id: id_in(element, "objectid")?,
        };
        if self.resource(key)?.is("object") {
            Ok(key)
        } else {
            Err(Error::new(format!("the resource {} is no object", key.id)))
        }
    }

    /// What takes the units of an object's part into those of the part that places it.
    pub fn unit_change(&self, part: usize, object: Key) -> DAffine3 {
        DAffine3::from_scale(glam::DVec3::splat(self.parts[object.part].unit / self.parts[part].unit))
    }

    pub fn transform_of(&self, part: usize, element: &Element, object: Key) -> Result<Transform, Error> {
        let stated = match numbers_in(element, "transform")?[..] {
            [] => DAffine3::IDENTITY,
            ref numbers if numbers.len() == 12 => DAffine3::from_cols_slice(numbers),
            ref numbers => {
                return Err(Error::new(format!("a transform has twelve numbers, and this has {}", numbers.len())));
            }
        };
        let matrix = stated * self.unit_change(part, object);
        let transform = if matrix.matrix3 == glam::DMat3::IDENTITY {
            Transform::at(matrix.translation)
        } else {
            Transform::Matrix(matrix)
        };
        Some(transform).filter(Transform::is_in_range).ok_or_else(|| Error::new("the transform is out of range"))
    }
}
