//! Properties of the conversions between ABIs.

use anympi_abi::*;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

const ABIS: [&Description; 3] = [&STANDARD, &MPICH, &OPENMPI];

fn kinds(flags: bool) -> Vec<ConstantKind> {
    ConstantKind::ALL.iter().copied().filter(|kind| kind.is_flags() == flags).collect()
}

#[test]
fn every_constant_keeps_its_name_between_any_two_abis() {
    for (from, to) in ABIS.into_iter().flat_map(|from| ABIS.map(|to| (from, to))) {
        for &kind in ConstantKind::ALL {
            for pair in from.constants(kind).0 {
                let Some(own) = pair.encoded else { continue };
                let arrived = to.encode(kind, from.decode(kind, own));
                let name = to.constants(kind).by_encoded(arrived).map(|pair| pair.name);
                let exists =
                    to.constants(kind).by_canonical(pair.canonical).unwrap().encoded.is_some();
                assert_eq!(name, exists.then_some(pair.name), "{} to {}", from.title, to.title);
            }
        }
    }
}

#[test]
fn an_older_release_gets_no_constant_that_came_after_it() {
    for abi in [&MPICH, &OPENMPI] {
        let (newest, oldest) = (abi.of_release(|_| true), abi.of_release(|_| false));
        let mut lost = Vec::new();
        for kind in kinds(false) {
            for pair in abi.constants(kind).0 {
                let (own, old) =
                    (abi.encode(kind, pair.canonical), oldest.encode(kind, pair.canonical));
                assert_eq!(newest.encode(kind, pair.canonical), own);
                if old != own {
                    assert!(abi.constants(kind).by_encoded(old).is_none(), "{}", pair.name);
                    lost.push(pair.name);
                }
            }
        }
        assert!(lost.contains(&"MPI_ERR_SESSION") && !lost.contains(&"MPI_ERR_ARG"), "{lost:?}");
    }
}

#[test]
fn a_block_size_of_19_passes_between_vendors() {
    let kind = ConstantKind::DistributionArgument;
    assert_eq!(OPENMPI.encode(kind, MPICH.decode(kind, 19)), 19);
    assert_eq!(MPICH.encode(kind, STANDARD.decode(kind, 19)), -49767);
}

proptest! {
    #![proptest_config(Config {
        cases: 20_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default()
    })]

    #[test]
    fn what_is_no_constant_never_becomes_one(
        from in 0..3usize, to in 0..3usize, kind in select(kinds(false)),
        value in prop_oneof![-8..8, -8..1100, any::<i32>()],
    ) {
        let (from, to) = (ABIS[from], ABIS[to]);
        let arrived = to.encode(kind, from.decode(kind, value));
        let was_constant = from.constants(kind).by_encoded(value).is_some();
        prop_assert!(was_constant || to.constants(kind).by_encoded(arrived).is_none());
    }

    #[test]
    fn ordinary_ranks_and_tags_pass_unchanged(abi in 0..3usize, value in 0..=i32::MAX) {
        for kind in [ConstantKind::Rank, ConstantKind::Tag] {
            prop_assert_eq!(ABIS[abi].encode(kind, value), value);
            prop_assert_eq!(ABIS[abi].decode(kind, value), value);
        }
    }

    #[test]
    fn flags_come_back_or_stay_invalid(abi in 0..3usize, kind in select(kinds(true)), bits: i32) {
        let known = STANDARD.constants(kind).0.iter().fold(0, |all, pair| all | pair.canonical);
        let round_trip = |bits| ABIS[abi].decode(kind, ABIS[abi].encode(kind, bits));
        prop_assert_eq!(round_trip(bits & known), bits & known);
        prop_assert_eq!(round_trip(bits) & !known != 0, bits & !known != 0);
    }

    #[test]
    fn every_status_holds_any_count(bytes in 0..=i64::MAX, cancelled: bool) {
        fn through<S: StatusFields>(given: Payload) -> (i64, bool) {
            let mut status = S::default();
            // SAFETY: the status is a whole one.
            let payload = unsafe {
                S::set_payload(&mut status, given);
                S::payload(&status)
            };
            (payload.bytes(), payload.is_cancelled())
        }
        let given = Payload::new(bytes, cancelled);
        prop_assert_eq!(through::<Status>(given), (bytes, cancelled));
        prop_assert_eq!(through::<MpichStatus>(given), (bytes, cancelled));
        prop_assert_eq!(through::<OpenMpiStatus>(given), (bytes, cancelled));
    }
}
