//! What the machine has to give.

use std::fs;
use std::path::Path;

/// Assumed where the system does not say.
const MODEST_MEMORY: u64 = 4 << 30;

/// The memory ceiling of a build that is given none: two thirds of what the machine has, or of the
/// lowest limit of any cgroup that holds this process.
pub fn default_memory() -> u64 {
    let read = |path: &Path| fs::read_to_string(path).ok();
    memory_from(&read).unwrap_or(MODEST_MEMORY) / 3 * 2
}

fn memory_from(read: &dyn Fn(&Path) -> Option<String>) -> Option<u64> {
    let info = read(Path::new("/proc/meminfo"))?;
    let kibibytes = info
        .lines()
        .find_map(|line| line.strip_prefix("MemTotal:"))?
        .split_whitespace()
        .next()?;
    let mut least = kibibytes.parse::<u64>().ok()? << 10;
    for line in read(Path::new("/proc/self/cgroup"))
        .unwrap_or_default()
        .lines()
    {
        let (root, file, group) = match line.splitn(3, ':').collect::<Vec<_>>()[..] {
            [_, "", group] => ("/sys/fs/cgroup", "memory.max", group),
            [_, controllers, group] if controllers.split(',').any(|name| name == "memory") => {
                ("/sys/fs/cgroup/memory", "memory.limit_in_bytes", group)
            }
            _ => continue,
        };
        for group in Path::new(group.trim_start_matches('/')).ancestors() {
            let limit = read(&Path::new(root).join(group).join(file))
                .and_then(|text| text.trim().parse().ok());
            least = least.min(limit.unwrap_or(u64::MAX));
        }
    }
    Some(least)
}

/// The free space where a directory is or would be made, if the system says.
pub(super) fn free_disk(directory: &Path) -> Option<u64> {
    let directory = std::path::absolute(directory).ok()?;
    fs4::available_space(directory.ancestors().find(|path| path.exists())?).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn memory_with(files: &[(&str, &str)]) -> Option<u64> {
        let files = [
            &[("/proc/meminfo", "MemTotal:    8192 kB\nMemFree: 1 kB\n")],
            files,
        ]
        .concat();
        memory_from(&|path| {
            files
                .iter()
                .find(|(name, _)| Path::new(name) == path)
                .map(|(_, text)| text.to_string())
        })
    }

    #[test]
    fn the_lowest_limit_on_the_way_to_the_root_holds() {
        assert_eq!(memory_with(&[]), Some(8 << 20));
        let unified = [
            ("/proc/self/cgroup", "0::/a/b\n"),
            ("/sys/fs/cgroup/a/b/memory.max", "max\n"),
            ("/sys/fs/cgroup/a/memory.max", "4096\n"),
        ];
        assert_eq!(memory_with(&unified), Some(4096));
        let legacy = [
            ("/proc/self/cgroup", "3:cpu:/x\n2:memory:/x\n"),
            ("/sys/fs/cgroup/memory/memory.limit_in_bytes", "2048\n"),
        ];
        assert_eq!(memory_with(&legacy), Some(2048));
    }
}
