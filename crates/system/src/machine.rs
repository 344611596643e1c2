//! What the machine has to give.

use std::fs;
use std::path::Path;

use sysinfo::{MemoryRefreshKind, RefreshKind, System};

/// The machine's memory, or the lowest limit of any cgroup that holds this process.
pub fn total_memory() -> u64 {
    let wanted = RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram());
    let machine = System::new_with_specifics(wanted).total_memory();
    within_cgroups(machine, &|path| fs::read_to_string(path).ok())
}

/// sysinfo reads only the root cgroup, and a batch system puts each job in one far below it.
fn within_cgroups(mut least: u64, read: &dyn Fn(&Path) -> Option<String>) -> u64 {
    for line in read(Path::new("/proc/self/cgroup"))
        .unwrap_or_default()
        .lines()
    {
        let (root, files, group): (_, &[_], _) = match line.splitn(3, ':').collect::<Vec<_>>()[..] {
            // Past `memory.high` a process is not killed, but slowed almost to a halt.
            [_, "", group] => ("/sys/fs/cgroup", &["memory.max", "memory.high"], group),
            [_, controllers, group] if controllers.split(',').any(|name| name == "memory") => {
                ("/sys/fs/cgroup/memory", &["memory.limit_in_bytes"], group)
            }
            _ => continue,
        };
        for group in Path::new(group.trim_start_matches('/')).ancestors() {
            let limit = |file| {
                read(&Path::new(root).join(group).join(file))?
                    .trim()
                    .parse()
                    .ok()
            };
            least = files.iter().filter_map(limit).fold(least, u64::min);
        }
    }
    least
}

/// The free space where a directory is or would be made, if the system says.
pub fn free_disk(directory: &Path) -> Option<u64> {
    let directory = std::path::absolute(directory).ok()?;
    fs4::available_space(directory.ancestors().find(|path| path.exists())?).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn memory_with(files: &[(&str, &str)]) -> u64 {
        within_cgroups(8 << 20, &|path| {
            files
                .iter()
                .find(|(name, _)| Path::new(name) == path)
                .map(|(_, text)| text.to_string())
        })
    }

    #[test]
    fn the_lowest_limit_on_the_way_to_the_root_holds() {
        assert_eq!(memory_with(&[]), 8 << 20);
        let unified = [
            ("/proc/self/cgroup", "0::/a/b\n"),
            ("/sys/fs/cgroup/a/b/memory.max", "max\n"),
            ("/sys/fs/cgroup/a/memory.max", "4096\n"),
        ];
        assert_eq!(memory_with(&unified), 4096);
        let legacy = [
            ("/proc/self/cgroup", "3:cpu:/x\n2:memory:/x\n"),
            ("/sys/fs/cgroup/memory/memory.limit_in_bytes", "2048\n"),
        ];
        assert_eq!(memory_with(&legacy), 2048);
    }

    #[test]
    fn a_limit_that_only_throttles_holds_too() {
        for (group, high, expected) in [
            ("a/b", "1024\n", 1024),
            ("a", "1024\n", 1024),
            ("a", "8192\n", 4096),
            ("a", "max\n", 4096),
        ] {
            let files = [
                ("/proc/self/cgroup", "0::/a/b\n"),
                ("/sys/fs/cgroup/a/b/memory.max", "4096\n"),
                (&format!("/sys/fs/cgroup/{group}/memory.high"), high),
            ];
            assert_eq!(memory_with(&files), expected);
        }
    }
}
