//! Lists and files of hosts, in Hydra's form and in Open MPI's.

use anyhow::{Context, Result, bail, ensure};
use std::path::Path;

#[derive(Clone, Debug, PartialEq)]
pub struct Host {
    pub name: String,
    pub slots: Option<u32>,
    /// `KEY=VALUE` words that only one vendor's file can hold.
    pub extras: Vec<String>,
}

pub const HYDRAS_KEYS: [&str; 3] = ["binding", "ifhn", "user"];
pub const OPEN_MPIS_KEYS: [&str; 3] = ["max_slots", "port", "username"];

pub fn count(text: &str) -> Result<u32> {
    let number = text.trim().parse().ok().filter(|&number| number > 0);
    number.with_context(|| format!("\"{text}\" is not a positive whole number"))
}

impl Host {
    pub fn new(name: &str, slots: Option<u32>) -> Self {
        Self { name: name.into(), slots, extras: Vec::new() }
    }

    /// Reads `NAME`, `NAME:SLOTS`, and either with `KEY=VALUE` words.
    fn read(text: &str) -> Result<Self> {
        let tight = |text: &str, mark| Vec::from_iter(text.split(mark).map(str::trim)).join(mark);
        let text = tight(&tight(text, "="), ":");
        let mut words = text.split_whitespace();
        let first = words.next().unwrap_or_default();
        let mut host = match first.split_once(':') {
            Some((name, "*" | "auto")) => Self::new(name, None),
            Some((name, slots)) if first.parse::<std::net::Ipv6Addr>().is_err() => {
                Self::new(name, Some(count(slots)?))
            }
            _ => Self::new(first, None),
        };
        // The name ends up on the command line of ssh.
        let is_plain = |it: char| it.is_ascii_alphanumeric() || ".-_@:%+".contains(it);
        let name = &host.name;
        ensure!(
            name.chars().all(is_plain) && !name.is_empty() && !name.starts_with('-'),
            "\"{name}\" is not a host's name"
        );
        let mut limit = None;
        for word in words {
            let (key, value) = word.split_once('=').unwrap_or_default();
            match key.to_lowercase().replace('-', "_").as_str() {
                "slots" | "cpu" | "count" => host.slots = Some(count(value)?),
                "max_slots" | "slots_max" | "max_cpu" | "max_count" => {
                    limit = Some(count(value)?);
                    host.extras.push(format!("max_slots={value}"));
                }
                key if HYDRAS_KEYS.contains(&key) || OPEN_MPIS_KEYS.contains(&key) => {
                    host.extras.push(format!("{key}={value}"));
                }
                _ => bail!("\"{word}\" is unknown. Write HOST, HOST:COUNT or HOST slots=COUNT"),
            }
        }
        host.slots = host.slots.or(limit);
        Ok(host)
    }

    /// With `separator` before the count.
    pub fn written(&self, separator: &str) -> String {
        let slots = self.slots.map(|slots| format!("{separator}{slots}")).unwrap_or_default();
        [vec![format!("{}{slots}", self.name)], self.extras.clone()].concat().join(" ")
    }
}

/// Where a name is repeated, as in a scheduler's files, each mention is one slot.
fn counted(mut hosts: Vec<Host>) -> Vec<Host> {
    if merged(&hosts).len() < hosts.len() {
        hosts.iter_mut().for_each(|host| host.slots = host.slots.or(Some(1)));
    }
    runs(hosts)
}

fn runs(mut hosts: Vec<Host>) -> Vec<Host> {
    hosts.dedup_by(|next, run| {
        let is_same = (&next.name, &next.extras) == (&run.name, &run.extras);
        if is_same {
            run.slots = Some(slots(&[run.clone(), next.clone()]));
        }
        is_same
    });
    hosts
}

/// Each host once, in the order of first mention.
pub fn merged(hosts: &[Host]) -> Vec<Host> {
    let mut first = std::collections::HashMap::new();
    for (place, host) in hosts.iter().enumerate() {
        first.entry(&host.name).or_insert(place);
    }
    let mut sorted = hosts.to_vec();
    sorted.sort_by_key(|host| first[&host.name]);
    runs(sorted)
}

/// A host without a count has one.
pub fn slots(hosts: &[Host]) -> u32 {
    hosts.iter().fold(0, |sum, host| sum.saturating_add(host.slots.unwrap_or(1)))
}

pub fn in_list(text: &str) -> Result<Vec<Host>> {
    let names = text.split(',').filter(|it| !it.trim().is_empty());
    let hosts = names.map(Host::read).collect::<Result<Vec<_>>>()?;
    ensure!(!hosts.is_empty(), "it names no host");
    Ok(counted(hosts))
}

pub fn in_file(file: &Path) -> Result<Vec<Host>> {
    let read = |(number, line): (usize, String)| {
        let entry = line.split('#').next().unwrap_or_default();
        Host::read(entry).with_context(|| format!("line {number}"))
    };
    let hosts = super::line::lines_of(file)?.into_iter().map(read).collect::<Result<Vec<_>>>()?;
    ensure!(!hosts.is_empty(), "it names no host");
    Ok(counted(hosts))
}

/// The host of each rank, as runs. Hosts are filled one by one or, with `in_turn`, get a rank each while
/// they have slots. When all are full, that starts again.
pub fn dealt(hosts: &[Host], ranks: u32, in_turn: bool) -> Vec<Host> {
    let slots = |host: &Host| host.slots.unwrap_or(1);
    let most = hosts.iter().map(slots).max().unwrap_or(0);
    let round: Box<dyn Iterator<Item = &Host>> = if in_turn {
        Box::new((0..most).flat_map(|turn| hosts.iter().filter(move |host| turn < slots(host))))
    } else {
        Box::new(hosts.iter().flat_map(|host| std::iter::repeat_n(host, slots(host) as usize)))
    };
    let round = Vec::from_iter(round.take(ranks as usize));
    let each = round.iter().cycle().take(ranks as usize);
    runs(each.map(|&host| Host { slots: Some(1), ..host.clone() }).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    fn distinct_hosts() -> impl Strategy<Value = Vec<Host>> {
        let hosts = prop::collection::btree_map("[a-z][a-z0-9.-]{0,8}", 1..9u32, 1..6);
        hosts
            .prop_map(|all| all.iter().map(|(name, &slots)| Host::new(name, Some(slots))).collect())
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn every_way_to_write_a_file_gives_the_same_hosts(
            hosts in distinct_hosts(),
            separator in prop::sample::select(vec![":", " : ", " slots=", "\tSlots = ", " cpu="]),
            end in prop::sample::select(vec!["\n", "\r\n", "\r", " # x:9\r\n\r\n", "\n  #y\n "]),
            start in prop::sample::select(vec!["", "\u{feff}", "# hosts\n"]),
        ) {
            let lines = Vec::from_iter(hosts.iter().map(|host| host.written(separator)));
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(&file, format!("{start}{}", lines.join(end))).unwrap();
            prop_assert_eq!(in_file(file.path()).unwrap(), hosts);
        }

        #[test]
        fn dealing_keeps_to_the_slots(hosts in distinct_hosts(), ranks in 1..60u32, in_turn: bool) {
            let runs = dealt(&hosts, ranks, in_turn);
            prop_assert_eq!(slots(&runs), ranks);
            for (got, host) in merged(&runs).iter().zip(&hosts) {
                let (got, has) = (got.slots.unwrap(), host.slots.unwrap());
                let rounds = ranks / slots(&hosts);
                prop_assert!((has * rounds..=has * (rounds + 1)).contains(&got));
            }
        }
    }

    #[test]
    fn repeated_names_count_and_odd_ones_are_refused() {
        let hosts = in_list("a,a, b,a:2,::1,").unwrap();
        let written = Vec::from_iter(hosts.iter().map(|host| host.written("*")));
        assert_eq!(written, ["a*2", "b*1", "a*2", "::1*1"]);
        for bad in ["", "a:0", "a:x", "-oProxyCommand", "a;b", "$(a)", "a 4", "a b"] {
            assert!(in_list(bad).is_err(), "{bad}");
        }
    }
}
