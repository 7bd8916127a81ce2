//! The arguments of a datatype constructor, in the order in which `MPI_Type_get_contents` gives them.

use crate::prelude::*;

pub struct Recipe {
    pub combiner: Combiner,
    /// Whether the program called the large-count form.
    pub is_large: bool,
    /// The arguments that are `int` in both forms, with canonical constants.
    pub integers: Vec<c_int>,
    /// The counts, lengths and displacements.
    pub numbers: Vec<Count>,
    pub members: Vec<Datatype>,
}

/// `length` members in a row, from `place` on.
pub struct Block {
    pub length: Count,
    /// In bytes or in extents of the member, as [`Recipe::counts_bytes`] says.
    pub place: Count,
    pub member: Datatype,
}

impl Recipe {
    pub fn new<C: Number>(combiner: Combiner, members: &[Datatype]) -> Self {
        let (integers, numbers) = (Vec::new(), Vec::new());
        Self { combiner, is_large: C::IS_LARGE, integers, numbers, members: members.into() }
    }

    pub fn with(mut self, numbers: &[impl Number]) -> Self {
        self.numbers.extend(numbers.iter().map(|number| number.wide()));
        self
    }

    pub fn with_integers(mut self, integers: impl IntoIterator<Item = c_int>) -> Self {
        self.integers.extend(integers);
        self
    }

    /// How many of the numbers, at their end, are byte addresses.
    fn addresses(&self) -> usize {
        match self.combiner {
            MPI_COMBINER_HVECTOR => 1,
            MPI_COMBINER_RESIZED => 2,
            MPI_COMBINER_HINDEXED | MPI_COMBINER_HINDEXED_BLOCK | MPI_COMBINER_STRUCT => {
                self.numbers[0] as usize
            }
            _ => 0,
        }
    }

    pub fn counts_bytes(&self) -> bool {
        self.addresses() > 0
    }

    fn split(&self) -> (&[Count], &[Count]) {
        self.numbers.split_at(self.numbers.len() - self.addresses())
    }

    /// The integers, addresses and large counts that decoding gives.
    pub fn contents(&self) -> (Vec<c_int>, &[Count], &[Count]) {
        if self.is_large {
            return (self.integers.clone(), &[], &self.numbers);
        }
        let (counts, addresses) = self.split();
        let before = match self.combiner {
            MPI_COMBINER_SUBARRAY => 1,
            MPI_COMBINER_DARRAY => 3,
            _ => 0,
        };
        let mut integers = self.integers.clone();
        integers.splice(before..before, counts.iter().map(|&count| count as c_int));
        (integers, addresses, &[])
    }

    /// The blocks of a type whose constructor lists them.
    pub fn listed_blocks(&self) -> impl Iterator<Item = Block> {
        let count = self.numbers[0] as usize;
        let (lengths, places) = self.numbers[1..].split_at(self.numbers.len() - 1 - count);
        // Some constructors take one length, or one member, for all blocks.
        let blocks = places.iter().zip(lengths.iter().cycle()).zip(self.members.iter().cycle());
        blocks.map(|((&place, &length), &member)| Block { length, place, member })
    }

    /// In the standard ABI, a block size of 19 reads as `MPI_DISTRIBUTE_DFLT_DARG`.
    fn has_block_size_beyond_backend(&self) -> bool {
        let (kind, dimensions) = (ConstantKind::DistributionArgument, self.integers[2] as usize);
        let mut sizes = self.integers[3 + dimensions..][..dimensions].iter();
        sizes.any(|&size| {
            size < 0 && MPICH.encode(kind, size) > 0 && backend().abi().encode(kind, size) < 0
        })
    }

    /// Has the backend make the type by the same constructor, unless that cannot take the numbers.
    pub fn make(&self) -> Option<Result<Datatype>> {
        macro_rules! call {
            ($counts:expr, $addresses:expr; $contiguous:ident $vector:ident $hvector:ident
             $indexed:ident $hindexed:ident $indexed_block:ident $hindexed_block:ident
             $structure:ident $subarray:ident $darray:ident $resized:ident) => {{
                let (c, a, i) = ($counts, $addresses, &self.integers);
                let old = self.members.first().copied().unwrap_or_default();
                let at = |index: usize| c[index..].as_ptr();
                let order = || Order(i[i.len() - 1]);
                // SAFETY: the arrays were copied whole from the arguments of the same constructor.
                output(|new| unsafe {
                    match self.combiner {
                        MPI_COMBINER_CONTIGUOUS => MPI.$contiguous(c[0], old, new),
                        MPI_COMBINER_VECTOR => MPI.$vector(c[0], c[1], c[2], old, new),
                        MPI_COMBINER_HVECTOR => MPI.$hvector(c[0], c[1], a[0], old, new),
                        MPI_COMBINER_INDEXED => {
                            MPI.$indexed(c[0], at(1), at(1 + c[0] as usize), old, new)
                        }
                        MPI_COMBINER_HINDEXED => MPI.$hindexed(c[0], at(1), a.as_ptr(), old, new),
                        MPI_COMBINER_INDEXED_BLOCK => {
                            MPI.$indexed_block(c[0], c[1], at(2), old, new)
                        }
                        MPI_COMBINER_HINDEXED_BLOCK => {
                            MPI.$hindexed_block(c[0], c[1], a.as_ptr(), old, new)
                        }
                        MPI_COMBINER_STRUCT => {
                            MPI.$structure(c[0], at(1), a.as_ptr(), self.members.as_ptr(), new)
                        }
                        MPI_COMBINER_SUBARRAY => {
                            let n = i[0] as usize;
                            MPI.$subarray(i[0], at(0), at(n), at(2 * n), order(), old, new)
                        }
                        MPI_COMBINER_DARRAY => {
                            let list = |which: usize| i[3 + which * i[2] as usize..].as_ptr();
                            let (ways, blocks, grid) = (list(0).cast(), list(1).cast(), list(2));
                            let (size, rank, n) = (i[0], i[1], i[2]);
                            MPI.$darray(size, rank, n, at(0), ways, blocks, grid, order(), old, new)
                        }
                        MPI_COMBINER_RESIZED => MPI.$resized(old, a[0], a[1], new),
                        _ => MPI.type_dup(old, new),
                    }
                })
            }};
        }
        if self.combiner == MPI_COMBINER_DARRAY && self.has_block_size_beyond_backend() {
            return None;
        }
        let (counts, addresses) = self.split();
        if self.is_large && has(Function::TypeContiguousC) {
            return Some(call!(counts, addresses;
                type_contiguous_c type_vector_c type_create_hvector_c
                type_indexed_c type_create_hindexed_c
                type_create_indexed_block_c type_create_hindexed_block_c
                type_create_struct_c type_create_subarray_c type_create_darray_c
                type_create_resized_c));
        }
        let counts: Vec<c_int> = counts.iter().map(|&n| c_int::fitted(n)).collect::<Option<_>>()?;
        let addresses: Vec<Aint> = addresses.iter().map(|&address| address as Aint).collect();
        Some(call!(counts, addresses;
            type_contiguous type_vector type_create_hvector
            type_indexed type_create_hindexed
            type_create_indexed_block type_create_hindexed_block
            type_create_struct type_create_subarray type_create_darray
            type_create_resized))
    }
}
