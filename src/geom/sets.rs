//! Disjoint sets (union-find).

/// Numbers that are joined into sets, each of which goes by its smallest member.
pub(crate) struct Sets(Vec<u32>);

impl Sets {
    pub fn of_singles(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    pub fn first_of(&mut self, mut member: u32) -> u32 {
        let links = &mut self.0;
        while links[member as usize] != member {
            links[member as usize] = links[links[member as usize] as usize];
            member = links[member as usize];
        }
        member
    }

    pub fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.first_of(a), self.first_of(b));
        self.0[a.max(b) as usize] = a.min(b);
    }

    /// The items by the set of their `member`, in the order in which each set first comes.
    pub fn group<T>(&mut self, items: impl IntoIterator<Item = T>, member: impl Fn(&T) -> u32) -> Vec<Vec<T>> {
        let (mut groups, mut places) = (Vec::<Vec<T>>::new(), rustc_hash::FxHashMap::default());
        for item in items {
            let place = *places.entry(self.first_of(member(&item))).or_insert(groups.len());
            groups.resize_with(groups.len().max(place + 1), Vec::new);
            groups[place].push(item);
        }
        groups
    }
}
