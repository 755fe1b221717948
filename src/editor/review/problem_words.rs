//! Problems in words, for the window and the command line alike.

use crate::analysis::{Amount, MeshFacts, Problem, Site};
use crate::editor::words::{bytes, count, counted, number, place_on_mesh};
use crate::scene::{NodeId, Owner, SceneData};

impl Problem {
    /// Such as "3 holes".
    pub fn title(&self) -> String {
        counted(self.sites.len(), self.kind.nouns[0], self.kind.nouns[1])
    }

    /// What it is in. `label` names a node.
    pub fn whereabouts(&self, scene: &SceneData, label: impl Fn(NodeId) -> String) -> String {
        let item = |(owner, index)| match (owner, scene.item_label(owner, index)) {
            (Owner::Node, _) => label(NodeId::at(index)),
            (_, name) if name.starts_with(owner.word()) => name,
            (_, name) => format!("{} {name}", owner.word()),
        };
        match (self.node.map(&label), self.item.map(item), self.subject.as_str()) {
            (Some(node), Some(other), _) => format!("{node} and {other}"),
            (Some(name), _, "") | (_, Some(name), "") => name,
            (Some(node), _, values) => format!("{node}, {values}"),
            (.., "") => "the scene".into(),
            (.., name) => name.into(),
        }
    }

    /// Such as "12 edges, at 0, 1.5, 2". Empty if there is nothing to add.
    pub fn describe(&self, site: &Site) -> String {
        let extent = match (&site.edges[..], &site.polygons[..]) {
            ([] | [_], []) => None,
            ([] | [_], [only]) => Some(format!("polygon {only}")),
            ([] | [_], all) => Some(counted(all.len(), "polygon", "polygons")),
            (all, _) => Some(counted(all.len(), "edge", "edges")),
        };
        let amount = site.amount.map(|amount| match amount {
            Amount::Thickness(thickness) => format!("{} thick", number(thickness, 4)),
            Amount::Count([amount, most]) => format!("{}, and {} allowed", count(amount), count(most)),
            Amount::Bytes([amount, most]) => format!("{}, and {} allowed", bytes(amount), bytes(most)),
        });
        let place = self.point_of(site).map(|point| format!("at {}", place_on_mesh(point, 4)));
        [extent, amount, place].into_iter().flatten().collect::<Vec<_>>().join(", ")
    }
}

impl MeshFacts {
    /// Why it isn't closed, such as "4 open edges".
    pub fn openings(&self) -> String {
        let edges = [
            (self.boundary_edges, ["open edge", "open edges"]),
            (self.nonmanifold_edges, ["non-manifold edge", "non-manifold edges"]),
        ];
        let edges =
            edges.into_iter().filter(|&(amount, _)| amount > 0).map(|(amount, [one, many])| counted(amount, one, many));
        Vec::from_iter(edges).join(", ")
    }
}
